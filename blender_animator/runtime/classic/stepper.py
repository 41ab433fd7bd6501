"""The classic engine's update for every instance, with all of its departures from the rules.

Times and ratios are single precision and compared without tolerance, as there: rounding decides when frames change.
"""

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.asset import Asset
from ...model.compiled_classic import ClassicGraph
from ...model.compiled_graph import INSTANT
from ...model.graph import Blending, origin
from ...offline.graph.classic_rules import in_window
from ..classic_record import RECORD
from ..events import Log
from ..rules import Rules, Status
from ..samples import LayerSamples, Samples
from ..tables import StateTable
from .tables import ClassicEvents, ClassicTransitions

_CURRENT, _TARGET = 0, 1


class ClassicStepper(Rules):
    """Runs one update at the start of each of the game's frames. Arrays of shape (2, instances) hold both clips."""

    def __init__(self, asset: Asset, classic: ClassicGraph, count: int, fps: float, old: Rules | None = None) -> None:
        """`asset` and `classic` are made from the same translated graph."""
        super().__init__(asset, asset.graphs[0], count, old)
        self._fps, layer = fps, self.graph.layers[0]
        self._states = states = StateTable(layer, self.clips, self.labels)
        self._transitions = ClassicTransitions(classic, self.parameters)
        self._events = ClassicEvents(classic, layer.name, self.labels)
        self._frames, rates = self.clips.frames[states.clip], self.clips.rates[states.clip].astype(np.float32)
        with np.errstate(divide="ignore"):  # a blend's target ignores its own speed
            self._frame_seconds = 1 / np.stack([rates * states.speed.astype(np.float32), rates])
        self._everyone = np.arange(count)
        self._state = np.full((2, count), states.entry)
        self._frame, self._next_frame = np.zeros((2, 2, count), int)
        self._frame_time, self._ratio = np.zeros((2, 2, count), np.float32)
        self._stored_progress = np.zeros((len(layer.states), count), np.float32)  # a state keeps its own when left
        self._fired = np.zeros((len(self._events.time), count), bool)
        self.has_set, self._may_exit, self._has_target = np.zeros((3, count), bool)
        self._transition = np.full(count, -1)  # the last that moved the blend
        self._blend_time, self._blend_ratio = np.zeros((2, count), np.float32)
        self.unannounced = np.full(count, not layer.empty)
        self.until_update = 0.0
        if isinstance(old, ClassicStepper):
            self._carry_on(old)

    def set(self, parameter: int, instances: Ints, values: Floats) -> None:
        super().set(parameter, instances, values)
        self.has_set[instances] = True

    def step(self, dt: float, speeds: Floats) -> tuple[Ints, Floats, Ints]:
        log, waiting = Log(), self.unannounced.nonzero()[0]
        log.add(waiting, np.zeros(len(waiting)), self._states.enter_label[self._state[_CURRENT, waiting]])
        self.unannounced[:] = False
        updates = max(int(np.ceil((dt - INSTANT - self.until_update) * self._fps)), 0)
        seconds = (speeds / self._fps).astype(np.float32)
        for update in range(updates):
            self._update(seconds, max(self.until_update + update / self._fps, 0), log)
        self.until_update += updates / self._fps - dt
        return log.columns()

    def move(self, positions: Floats, headings: Floats) -> None:
        """The engine has no root motion."""

    def play(self, layer: int, instances: Ints, states: Ints, progress: Floats, announce: bool) -> None:
        loops, last = (self._states.limit[states] > 1) & (progress > 1), self._frames[states] - 1
        frames = (np.clip(np.where(loops, progress % 1, progress), 0, 1) * last + 1e-6).astype(int)
        self._state[_CURRENT, instances], self._frame[_CURRENT, instances] = states, frames
        self._next_frame[_CURRENT, instances] = np.minimum(frames + 1, last)
        self._frame_time[_CURRENT, instances] = self._ratio[_CURRENT, instances] = 0
        self._store_progress(_CURRENT, instances)
        self._end_blend(instances)
        self.unannounced[instances] |= announce

    def states(self, layer: int, instances: Ints) -> Ints:
        return self._state[self._sides(instances), instances]

    def progress(self, layer: int, instances: Ints) -> Floats:
        """The engine doesn't count loops."""
        where = self._sides(instances), instances
        position = self._frame[where] + np.minimum(self._ratio[where], 1)
        return np.minimum(position / (self._frames[self._state[where]] - 1), 1)

    def status(self, layer: int, instance: int) -> Status:
        one, transition = np.array([instance]), self._transition[instance]
        state, progress = self._states.states[self.states(layer, one)[0]], self.progress(layer, one).item()
        if transition < 0:
            return Status(origin(state.id), progress)
        blending = self._transitions.ids[transition]
        return Status(origin(state.id), progress, blending, self._shares()[instance].item())

    def samples(self) -> Samples:
        """A slot for each of four frames, since the next frame may be any, and a ratio may pass 1."""
        share, states = self._shares(), np.tile(self._state, (2, 1))
        frames = np.concatenate([self._frame, self._next_frame])
        weights = np.concatenate([1 - self._ratio, self._ratio]) * np.tile([1 - share, share], (2, 1))
        # Past a clip's end, the engine's texture holds the bind pose.
        clips = np.where(frames < self._frames[states], self._states.clip[states], self.asset.named_clips)
        seconds = np.minimum(frames, self.clips.frames[clips] - 1) / self.clips.rates[clips]
        return Samples((LayerSamples(clips.T, seconds.T, weights.T, self.layer_weights[0]),), Blending.MATRIX)

    def records(self) -> np.ndarray:
        records = np.zeros(len(self._everyone), RECORD)
        records["blend_duration"] = self._transitions.duration[self._transition]
        records["blend_ratio"], records["blend_time"] = self._shares(), self._blend_time
        clips = self._states.clip[self._state]
        for side, name in enumerate(("current", "next")):
            record, active = records[name], (clips[side] < self.asset.named_clips) & (self._has_target | (not side))
            record["clip"], record["active"] = np.where(active, clips[side], -1), active
            record["frame"], record["next_frame"] = self._frame[side], self._next_frame[side]
            record["ratio"], record["time"] = self._ratio[side], self._frame_time[side]
            record["speed"] = 1 if side else self._states.speed[self._state[side]]
        return records

    def _update(self, seconds: Floats, time: float, log: Log) -> None:
        state, table = self._state[_CURRENT], self._transitions
        chosen = table.chosen(state, self.has_set)
        progress = self._stored_progress[state, self._everyone]
        due = in_window(self._events.time.take(state, axis=1), progress, self._frames[state]) & ~self._fired
        self._fired |= due
        events, instances = due.nonzero()
        log.add(instances, np.full(len(instances), time), self._events.label[events, state[instances]])
        progress = self._store_progress(_CURRENT, self._everyone)
        self._may_exit |= table.has_exit[chosen] & (progress >= table.exit_time[chosen])
        self._advance_current(seconds)

        # A blend moves only while the chosen transition qualifies. With none chosen, it has no target either.
        moves = table.qualify(chosen, self._may_exit) & (seconds > 0)
        self._has_target = moves | ((chosen >= 0) & (self._transition >= 0))
        self._state[_TARGET, self._has_target] = table.target[chosen[self._has_target]]
        starts = (moves & (self._transition != chosen)).nonzero()[0]
        log.add(starts, np.full(len(starts), time), self._states.enter_label[self._state[_TARGET, starts]])
        if len(instances := moves.nonzero()[0]):
            self._blend(instances, chosen[instances], seconds[instances])

    def _advance_current(self, seconds: Floats) -> None:
        """At most one frame, dropping the remainder."""
        state, frame, time = self._state[_CURRENT], self._frame[_CURRENT], self._frame_time[_CURRENT]
        length, last = self._frame_seconds[_CURRENT, state], self._frames[state] - 1
        time += seconds
        steps = time >= length
        ended = steps & (frame >= last)
        time[steps] = 0
        frame[:] = np.where(ended, np.where(self._states.limit[state] > 1, 0, last), frame + steps)
        np.copyto(self._next_frame[_CURRENT], np.minimum(frame + 1, last), where=steps)
        self._ratio[_CURRENT] = time / length
        self._may_exit |= ended
        self._fired[:, ended] = False

    def _blend(self, instances: Ints, chosen: Ints, seconds: Floats) -> None:
        table, is_new = self._transitions, self._transition[instances] < 0
        frames = self._frames[table.target[chosen[is_new]]].astype(np.float32)
        self._put_target(instances[is_new], (frames * table.offset[chosen[is_new]]).astype(int))
        self._transition[instances] = chosen
        self._blend_time[instances] += seconds
        with np.errstate(divide="ignore"):
            self._blend_ratio[instances] = self._blend_time[instances] / table.duration[chosen]
        is_over = self._blend_ratio[instances] > 1
        self._advance_target(instances[~is_over], seconds[~is_over])
        over = instances[is_over]
        for values in (self._state, self._frame, self._next_frame, self._frame_time, self._ratio):
            values[_CURRENT, over] = values[_TARGET, over]
        self._end_blend(over)

    def _advance_target(self, instances: Ints, seconds: Floats) -> None:
        """By the ratio of the update before, even that of an earlier blend. It wraps, loop or not."""
        self._store_progress(_TARGET, instances)
        self._frame_time[_TARGET, instances] += seconds
        steps = instances[self._ratio[_TARGET, instances] >= 1]
        self._put_target(steps, (self._frame[_TARGET, steps] + 1) % self._frames[self._state[_TARGET, steps]])
        length = self._frame_seconds[_TARGET, self._state[_TARGET, instances]]
        self._ratio[_TARGET, instances] = self._frame_time[_TARGET, instances] / length

    def _put_target(self, instances: Ints, frames: Ints) -> None:
        self._frame[_TARGET, instances], self._frame_time[_TARGET, instances] = frames, 0
        self._next_frame[_TARGET, instances] = (frames + 1) % self._frames[self._state[_TARGET, instances]]

    def _store_progress(self, side: int, instances: Ints) -> Floats:
        states = self._state[side, instances]
        progress = np.divide(self._frame[side, instances], self._frames[states] - 1, dtype=np.float32)
        self._stored_progress[states, instances] = progress
        return progress

    def _end_blend(self, instances: Ints) -> None:
        self._transition[instances], self._blend_time[instances], self._blend_ratio[instances] = -1, 0, 0
        self._may_exit[instances] = self._has_target[instances] = self._fired[:, instances] = False

    def _shares(self) -> Floats:
        return (self._blend_ratio * self._has_target).astype(float)

    def _sides(self, instances: Ints) -> Ints:
        return np.where(self._transition[instances] >= 0, _TARGET, _CURRENT)

    def _carry_on(self, old: "ClassicStepper") -> None:
        self.until_update, self.has_set = old.until_update, old.has_set
        places = np.array([self._states.index.get(state.id, -1) for state in old.graph.layers[0].states])
        states = places[old.states(0, self._everyone)]
        kept = (states >= 0).nonzero()[0]
        self.play(0, kept, states[kept], old.progress(0, kept), announce=False)
        self.unannounced[kept] = old.unannounced[kept]
