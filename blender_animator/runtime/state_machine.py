"""One layer's state machine for every instance. It works only at instants: a step's start, an event, an exit time or
the end of a blend. In between, nothing needs doing."""

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from .cross_fade import CrossFade
from .events import Log
from .parameters import Parameters
from .root_motion import RootMotion
from .state_cursor import StateCursor, slack
from .tables import StateTable, TransitionTable


class StateMachine:
    def __init__(
        self, states: StateTable, transitions: TransitionTable, parameters: Parameters, fade: CrossFade
    ) -> None:
        self.states, self.transitions, self._parameters, self.fade = states, transitions, parameters, fade
        self.root: RootMotion | None = None
        count = len(fade.fading)
        self.transition = np.full(count, -1)  # the one that is blending
        self.wake = np.full(count, np.inf)  # the next instant
        self.retry = np.zeros(count, bool)  # something may start at the next step's start, though nothing was set
        self.step_end = np.zeros(count)
        self._blend_end = np.full(count, np.inf)
        self._next_exit = np.full(count, np.inf)  # progress
        self.entered = np.full((count, len(states.states)), -np.inf)  # when each state was last entered
        self._has_events = bool(len(states.event_time))

    def cut(self, instances: Ints, now: Floats, states: Ints, progress: Floats) -> None:
        """Put the instances straight into states. What is due there happens at the next step's start."""
        self._settle(instances, now)
        self._end_blend(instances)
        self._enter(instances, now, states, np.clip(progress, 0, self.states.limit[states]))
        self.retry[instances] = True
        self._schedule(instances, now)

    def visit(self, instances: Ints, now: Floats, must_try: Bools | None, log: Log) -> None:
        """Do what is due at each instance's `now`, which is no later than its `wake`."""
        fade = self.fade
        if self._has_events and len(rows := fade.fading[instances].nonzero()[0]):
            fade.previous.reach(instances[rows], now[rows], log)
        tries = self._next_exit[instances] <= fade.current.reach(instances, now, log)
        if len(rows := (self._blend_end[instances] <= now + slack(now)).nonzero()[0]):
            self._settle(instances[rows], now[rows])
            self._end_blend(instances[rows])
            tries[rows] = True
        if must_try is not None:
            tries |= must_try
        trying, when = instances[tries], now[tries]
        while len(rows := (~self.transitions.ends_trying[self.transition[trying]]).nonzero()[0]):
            trying, when, chosen = self._choose(trying[rows], when[rows])
            if len(trying):
                self._begin(trying, when, chosen, log)
        self._schedule(instances, now)

    def retime(self, instances: Ints, now: Floats) -> None:
        """Follow a change of the parameters that set speeds and blend weights."""
        fade, varies = self.fade, self.states.varies.copy()
        varies[list(fade.drivers)] = False
        current = varies[fade.current.state[instances]]
        previous = varies[fade.previous.state[instances]] & fade.fading[instances]
        if len(rows := (current | previous).nonzero()[0]):
            self._settle(instances[rows], now[rows])
            for cursor, chosen in ((fade.current, current), (fade.previous, previous)):
                if chosen.any():
                    cursor.retime(instances[chosen], now[chosen])
            self._schedule(instances[rows], now[rows])

    def drive(self, now: Floats) -> None:
        """Let the drivers say how far their states get in this step. `now` is every instance's."""
        fade = self.fade
        for state in fade.drivers:
            for cursor, plays in ((fade.current, True), (fade.previous, fade.fading)):
                if len(instances := ((cursor.state == state) & plays).nonzero()[0]):
                    self._settle(instances, now[instances])
                    self._steer(cursor, state, instances, now[instances])
                    self._schedule(instances, now[instances])

    def carry_on(self, old: "StateMachine", now: Floats) -> Ints:
        """Take over from an earlier version of the layer, by id. Returns the instances whose state is gone."""
        states = np.array([self.states.index.get(state.id, -1) for state in old.states.states])
        ids = {transition.id: place for place, transition in enumerate(self.transitions.transitions)}
        transitions = np.array([ids.get(t.id, -1) for t in old.transitions.transitions] + [-1])[old.transition]
        current, previous = states[old.fade.current.state], states[old.fade.previous.state]
        kept = (current >= 0).nonzero()[0]
        fading = ((current >= 0) & (previous >= 0) & old.fade.fading & (transitions >= 0)).nonzero()[0]
        for cursor, source, instances, places in (
            (self.fade.current, old.fade.current, kept, current[kept]),
            (self.fade.previous, old.fade.previous, fading, previous[fading]),
        ):
            progress, when = source.progress(instances, now[instances]), now[instances]
            # A loop that was turned into a hold finishes the lap it is in.
            progress = np.where(progress > self.states.limit[places], source.phase(instances, when), progress)
            for state, driver in self.fade.drivers.items():
                known = old.fade.drivers.get(old.states.index.get(self.states.states[state].id, -1))
                if driver is not known and len(rows := (places == state).nonzero()[0]):
                    progress[rows] = driver.enter(instances[rows], progress[rows])
            cursor.start(instances, when, places, progress)
            begun = (source.passed[instances] >= source.anchor[instances]) | (source.anchor_time[instances] < when)
            cursor.reach(instances[begun], when[begun], None)
        self.retry[:] = True
        self.entered[:, states[states >= 0]] = old.entered[:, states >= 0]
        self.fade.fading[fading] = True
        self._blend(fading, old.fade.blend_start[fading], transitions[fading], old.fade.blend_seconds[fading])
        self._schedule(kept, now[kept])
        return (current < 0).nonzero()[0]

    def _choose(self, instances: Ints, now: Floats) -> tuple[Ints, Floats, Ints]:
        """The instances that start a transition now, their times, and the transitions."""
        table, current = self.transitions, self.fade.current
        states = current.state[instances]
        ready = table.choice_exit.take(states, axis=1) <= current.passed[instances]
        ready &= table.holding(states, instances, self._parameters)
        if table.may_interrupt:
            ready &= table.interrupts[table.choices.take(states, axis=1)] | ~table.locks[self.transition[instances]]
        rows = ready.any(axis=0).nonzero()[0]
        if not len(rows):
            return rows, now[rows], rows
        instances, now, ready = instances[rows], now[rows], ready.take(rows, axis=1)
        choices = table.choices.take(states[rows], axis=1)
        barred = ready & (self.entered[instances, table.target[choices]] >= now - slack(now))
        if barred.any():
            self.retry[instances[barred.any(axis=0)]] = True
            ready &= ~barred
        rows = ready.any(axis=0).nonzero()[0]
        return instances[rows], now[rows], choices[ready.argmax(axis=0)[rows], rows]

    def _begin(self, instances: Ints, now: Floats, chosen: Ints, log: Log) -> None:
        table, fade = self.transitions, self.fade
        targets, seconds = table.target[chosen], table.duration[chosen]
        self._settle(instances, now)
        blends = seconds > 0
        freezes = blends & (self.transition[instances] >= 0)
        for state in fade.drivers:  # a driver has one playhead an instance, so it can't play both sides
            freezes |= blends & (targets == state) & (fade.current.state[instances] == state)
        if freezes.any():
            if self.root:
                self.root.freeze(instances[freezes], now[freezes])
            fade.freeze(instances[freezes], now[freezes])
        fading = instances[blends & ~freezes]
        fade.previous.copy(fade.current, fading)
        fade.fading[fading] = True
        self._blend(instances, now, chosen, seconds)
        if not blends.all():
            self._end_blend(instances[~blends])
        if table.uses_triggers:
            for bits, keeps in zip(self._parameters.bits, table.keeps, strict=True):
                bits[instances] &= keeps[chosen]
        self._enter(instances, now, targets, table.offset[chosen])
        log.add(instances, now, self.states.enter_label[targets])
        fade.current.reach(instances, now, log)
        for state in fade.drivers:
            if len(rows := (targets == state).nonzero()[0]):
                self._steer(fade.current, state, instances[rows], now[rows])

    def _enter(self, instances: Ints, now: Floats, states: Ints, progress: Floats) -> None:
        for state, driver in self.fade.drivers.items():
            if len(rows := (states == state).nonzero()[0]):
                progress[rows] = np.clip(driver.enter(instances[rows], progress[rows]), 0, self.states.limit[state])
        self.fade.current.start(instances, now, states, progress)
        self.entered[instances, states] = now

    def _steer(self, cursor: StateCursor, state: int, instances: Ints, now: Floats) -> None:
        seconds = np.maximum(self.step_end[instances] - now, 0)
        played = seconds * cursor.speeds(instances, cursor.state[instances])
        progress = self.fade.drivers[state].advance(instances, cursor.progress(instances, now), played)
        cursor.steer(instances, now, progress, seconds)

    def _blend(self, instances: Ints, start: Floats, transitions: Ints, seconds: Floats) -> None:
        self.transition[instances], self._blend_end[instances] = transitions, start + seconds
        self.fade.blend_start[instances], self.fade.blend_seconds[instances] = start, seconds

    def _end_blend(self, instances: Ints) -> None:
        self.transition[instances], self._blend_end[instances] = -1, np.inf
        self.fade.end_blend(instances)

    def _settle(self, instances: Ints, now: Floats) -> None:
        if self.root:
            self.root.settle(instances, now)

    def _schedule(self, instances: Ints, now: Floats) -> None:
        current, previous = self.fade.current, self.fade.previous
        exits = self.transitions.exits.take(current.state[instances], axis=1)
        mark = np.where(exits > current.passed[instances], exits, np.inf).min(axis=0)
        self._next_exit[instances] = mark
        if self._has_events:
            mark = np.minimum(mark, current.next_event(instances))
        wake = np.minimum(current.time_at(instances, mark), self._blend_end[instances])
        if self._has_events and len(rows := self.fade.fading[instances].nonzero()[0]):
            fading = instances[rows]
            wake[rows] = np.minimum(wake[rows], previous.time_at(fading, previous.next_event(fading)))
        self.wake[instances] = np.maximum(wake, now)
