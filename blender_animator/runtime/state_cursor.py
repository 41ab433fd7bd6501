"""One side of a blend: the state that each instance plays there, and how far it has come."""

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.compiled_graph import INSTANT, NONE
from .blend_space import tree_weights
from .events import Log
from .parameters import Parameters
from .tables import StateTable

Chosen = Ints | slice  # chosen instances, or all of them without a copy

_STOPPED = 1e-200  # a rate that never gets anywhere, yet can be divided by
_ROUNDING = 1e-12  # of progress


def slack(now: Floats) -> Floats:
    """One instant, widened once the clock is so far on that float64 can't tell it."""
    return INSTANT + now * 1e-15


class StateCursor:
    """Progress is a straight line through an anchor, so time passes at no cost and steps add no rounding."""

    def __init__(self, table: StateTable, parameters: Parameters, count: int) -> None:
        self._table, self._parameters = table, parameters
        self._some_hold = bool(np.isfinite(table.limit).any())
        self.numbers = np.zeros((5 + table.slots * (1 + table.has_offsets), count))
        self.indices = np.zeros((2 + table.slots, count), np.intp)
        # `passed` is the progress up to which events have fired and exit times hold; `limit` is 1 unless it loops.
        self.anchor, self.anchor_time, self.rate, self.limit, self.passed = self.numbers[:5]
        self.state, self.heaviest = self.indices[:2]  # `heaviest` is a row of the motion table
        self.weights, self.clips = self.numbers[5 : 5 + table.slots], self.indices[2:]  # (slots, instances)
        self.offsets = self.numbers[5 + table.slots :]  # likewise, or no rows where no clip of the layer has one

    def copy(self, other: "StateCursor", instances: Ints) -> None:
        self.numbers[:, instances] = other.numbers.take(instances, axis=1)
        self.indices[:, instances] = other.indices.take(instances, axis=1)

    def start(self, instances: Ints, now: Floats, states: Ints, progress: Floats) -> None:
        self.state[instances] = states
        self.limit[instances] = self._table.limit[states]
        self.anchor[instances], self.anchor_time[instances] = progress, now
        self._weigh(instances, states)
        self.passed[instances] = progress - (INSTANT * self.rate[instances] + _ROUNDING)

    def retime(self, instances: Ints, now: Floats) -> None:
        """Follow a change of the parameters that set speeds and blend weights."""
        self._anchor(instances, now)
        self._weigh(instances, self.state[instances])

    def steer(self, instances: Ints, now: Floats, progress: Floats, seconds: Floats) -> None:
        """Reach `progress` evenly in `seconds`, or at once where that can't be done by playing forward."""
        self._anchor(instances, now)
        progress = np.clip(progress, 0, self.limit[instances])
        way = progress - self.anchor[instances]
        plays = (way > 0) & (seconds > INSTANT)
        self.rate[instances] = np.where(plays, way / np.where(plays, seconds, 1), _STOPPED)
        self.anchor[instances[~plays]] = progress[~plays]

    def progress(self, instances: Chosen, now: Floats) -> Floats:
        """Unwrapped, offset included."""
        progress = now - self.anchor_time[instances]  # worked on in place: for a large crowd, new arrays cost most
        progress *= self.rate[instances]
        progress += self.anchor[instances]
        return np.minimum(progress, self.limit[instances], out=progress) if self._some_hold else progress

    def phase(self, instances: Chosen, now: Floats) -> Floats:
        """Progress within the clip, 0 to 1. A loop that has just ended is at 0."""
        return self._wrapped(instances, self.progress(instances, now))

    def slot_phases(self, instances: Chosen, now: Floats) -> Floats:
        """The phase of each slot's clip. It broadcasts to (slots, instances)."""
        if not self._table.has_offsets:
            return self.phase(instances, now)
        ahead = self.progress(instances, now) + self.offsets[:, instances]
        return self._wrapped(instances, np.minimum(ahead, self.limit[instances]))

    def _wrapped(self, instances: Chosen, progress: Floats) -> Floats:
        laps = np.multiply(INSTANT, self.rate[instances], out=np.empty_like(progress))
        laps += progress
        np.floor(laps, out=laps)
        if self._some_hold:
            laps *= self.limit[instances] > 1
        progress -= laps
        return np.maximum(progress, 0, out=progress)

    def time_at(self, instances: Ints, progress: Floats) -> Floats:
        return self.anchor_time[instances] + (progress - self.anchor[instances]) / self.rate[instances]

    def speeds(self, instances: Ints, states: Ints) -> Floats:
        speeds = self._table.speed[states]
        for parameter, driven in self._table.speed_parameters.items():
            rows = driven[states].nonzero()[0]
            speeds[rows] *= np.maximum(self._parameters.get(parameter, instances[rows]), 0)
        return speeds

    def reach(self, instances: Ints, now: Floats, log: Log | None) -> Floats:
        """Move `passed` up to this instant, logging the events on the way. Returns it."""
        before = self.passed[instances]
        passed = np.maximum(before, self.progress(instances, now + slack(now)) + _ROUNDING)
        self.passed[instances] = passed
        if log and len(self._table.event_time):
            motions = self.heaviest[instances]
            times, labels = self._table.event_time.take(motions, 1), self._table.event_label.take(motions, 1)
            laps = self._next_laps(before, times)
            due = (self._next_laps(passed, times) > laps) & (labels >= 0) & (laps < self.limit[instances])
            events, rows = due.nonzero()
            if len(rows):
                order = np.argsort(laps[events, rows], kind="stable")  # at a wrap, 1 fires before 0
                events, rows = events[order], rows[order]
                log.add(instances[rows], now[rows], labels[events, rows])
        return passed

    def next_event(self, instances: Ints) -> Floats:
        """The progress at which the next event fires, or infinity."""
        motions = self.heaviest[instances]
        times, labels = self._table.event_time.take(motions, 1), self._table.event_label.take(motions, 1)
        laps = self._next_laps(self.passed[instances], times)
        return np.where((labels >= 0) & (laps < self.limit[instances]), times + laps, np.inf).min(axis=0)

    @staticmethod
    def _next_laps(passed: Floats, times: Floats) -> Floats:
        """The lap, from 0, in which each event comes next."""
        return np.maximum(np.floor(passed - times) + 1, 0)

    def _anchor(self, instances: Ints, now: Floats) -> None:
        progress = self.progress(instances, now)
        moved = progress > self.anchor[instances]  # else the events at the point of entry may be still to fire
        # Half an instant: clear of rounding, yet short of any event that waits for the next step.
        passed = np.where(moved, progress + INSTANT / 2 * self.rate[instances], -np.inf)
        self.passed[instances] = np.maximum(self.passed[instances], passed)
        self.anchor[instances], self.anchor_time[instances] = progress, now

    def _weigh(self, instances: Ints, states: Ints) -> None:
        table = self._table
        seconds = table.seconds[states]
        self.heaviest[instances] = states
        self.clips[0][instances], self.weights[0][instances] = table.clip[states], table.shows[states]
        for values in (*self.weights[1:], *self.offsets):
            values[instances] = 0
        for state in table.trees:
            rows = (states == state).nonzero()[0]
            if len(rows):
                seconds[rows] = self._weigh_tree(state, instances[rows])
        self.rate[instances] = np.maximum(self.speeds(instances, states) / seconds, _STOPPED)

    def _weigh_tree(self, state: int, instances: Ints) -> Floats:
        """Returns the weighted mean of the clips' lengths: they share one progress, so they stay in phase."""
        table, (spaces, first) = self._table, self._table.trees[state]
        nothing, get = np.zeros(len(instances)), self._parameters.get
        inputs = [np.array([nothing if p == NONE else get(p, instances) for p in space.inputs]) for space in spaces]
        children, weights = tree_weights(spaces, inputs)
        motions = first + children
        for slot in range(len(motions)):
            self.clips[slot][instances], self.weights[slot][instances] = table.clip[motions[slot]], weights[slot]
        if table.has_offsets:
            self.offsets[: len(motions), instances] = table.offset[motions]
        heaviest = weights >= weights.max(axis=0) - _ROUNDING
        self.heaviest[instances] = np.where(heaviest, motions, len(table.clip)).min(axis=0)
        return (weights * table.seconds[motions]).sum(axis=0)
