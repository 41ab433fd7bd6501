"""The classic engine's update for every instance, with all of its departures from the rules."""

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.asset import Asset
from ...model.compiled_graph import INSTANT
from ...model.graph import Blending
from ...offline.graph.classic_rules import event_frame, origin
from ..classic_record import RECORD
from ..events import Log
from ..rules import Rules, Status
from ..samples import LayerSamples, Samples
from ..tables import StateTable, TransitionTable

_CURRENT, _NEXT = 0, 1


class ClassicStepper(Rules):
    """Runs one update at the start of each of the game's frames. Arrays of shape (2, instances) hold both clips."""

    def __init__(self, asset: Asset, count: int, fps: float, old: Rules | None = None) -> None:
        """`asset` holds a translated graph."""
        super().__init__(asset, asset.graphs[0], count, old)
        self._fps, layer = fps, self.graph.layers[0]
        self._states = states = StateTable(layer, self.clips, self.labels)
        self._transitions = TransitionTable(layer, self.parameters)
        self._has_exit = np.isfinite(self._transitions.exit_time)
        self._exits = np.where(self._has_exit, self._transitions.exit_time, 0)
        self._last, self._rates = self.clips.frames[states.clip] - 1, self.clips.rates[states.clip]
        self._event_frames = np.full(states.event_time.shape, -1)
        for event, state in zip(*(states.event_label >= 0).nonzero(), strict=True):
            frame = event_frame(states.event_time[event, state], self._last[state] + 1)
            self._event_frames[event, state] = -1 if frame is None else frame
        self._everyone = np.arange(count)
        self._state, self._frame = np.full((2, count), states.entry), np.zeros((2, count), int)
        self._frame_time = np.zeros((2, count))  # seconds since the frame changed
        self._seen_frame = np.zeros(count, int)  # events look at the frame of the update before
        self._fired = np.zeros((len(self._event_frames), count), bool)
        self._may_exit = np.zeros(count, bool)
        self._transition, self._blend_time = np.full(count, -1), np.zeros(count)
        self.unannounced = np.full(count, not layer.empty)
        self.until_update = 0.0
        if isinstance(old, ClassicStepper):
            self._carry_on(old)

    def step(self, dt: float, speeds: Floats) -> tuple[Ints, Floats, Ints]:
        log, waiting = Log(), self.unannounced.nonzero()[0]
        log.add(waiting, np.zeros(len(waiting)), self._states.enter_label[self._state[_CURRENT, waiting]])
        self.unannounced[:] = False
        updates = max(int(np.ceil((dt - INSTANT - self.until_update) * self._fps)), 0)
        for update in range(updates):
            self._update(speeds / self._fps, max(self.until_update + update / self._fps, 0), log)
        self.until_update += updates / self._fps - dt
        return log.columns()

    def move(self, positions: Floats, headings: Floats) -> None:
        """The engine has no root motion."""

    def play(self, layer: int, instances: Ints, states: Ints, progress: Floats, announce: bool) -> None:
        loops = (self._states.limit[states] > 1) & (progress > 1)
        phase = np.clip(np.where(loops, progress % 1, progress), 0, 1)
        self._state[_NEXT, instances], self._frame_time[_NEXT, instances] = states, 0
        self._frame[_NEXT, instances] = phase * self._last[states] + 1e-6
        self._finish(instances)
        self.unannounced[instances] |= announce

    def states(self, layer: int, instances: Ints) -> Ints:
        return self._state[self._sides(instances), instances]

    def progress(self, layer: int, instances: Ints) -> Floats:
        """The engine doesn't count loops."""
        return self._positions()[self._sides(instances), instances] / self._last[self.states(layer, instances)]

    def status(self, layer: int, instance: int) -> Status:
        one, transition = np.array([instance]), self._transition[instance]
        state, progress = self._states.states[self.states(layer, one)[0]], self.progress(layer, one).item()
        if transition < 0:
            return Status(origin(state.id), progress)
        blending = self._transitions.transitions[transition]
        return Status(origin(state.id), progress, origin(blending.id), self._shares()[instance].item())

    def samples(self) -> Samples:
        share = self._shares()
        clips, seconds = self._states.clip[self._state], self._positions() / self._rates[self._state]
        layer = LayerSamples(clips.T, seconds.T, np.column_stack([1 - share, share]), self.layer_weights[0])
        return Samples((layer,), Blending.MATRIX)

    def records(self) -> np.ndarray:
        records = np.zeros(len(self._everyone), RECORD)
        records["blend_duration"] = self._transitions.duration[self._transition]
        records["blend_ratio"], records["blend_time"] = self._shares(), self._blend_time
        clips, ratios, speeds = self._states.clip[self._state], self._positions() - self._frame, self._speeds()
        for side, name in enumerate(("current", "next")):
            record, frame = records[name], self._frame[side]
            active = (clips[side] < self.asset.named_clips) & ((self._transition >= 0) | (side == _CURRENT))
            record["clip"], record["active"] = np.where(active, clips[side], -1), active
            record["frame"], record["next_frame"] = frame, np.minimum(frame + 1, self._last[self._state[side]])
            record["ratio"], record["time"], record["speed"] = ratios[side], self._frame_time[side], speeds[side]
        return records

    def _update(self, seconds: Floats, time: float, log: Log) -> None:
        state, table = self._state[_CURRENT], self._transitions
        choices = table.choices.take(state, axis=1)
        holding = table.holding(state, self._everyone, self.parameters) & (choices >= 0)
        chosen = np.where(holding.any(axis=0), choices[holding.argmax(axis=0), self._everyone], -1)
        due = (self._event_frames.take(state, axis=1) == self._seen_frame) & ~self._fired
        self._fired |= due
        events, instances = due.nonzero()
        log.add(instances, np.full(len(instances), time), self._states.event_label[events, state[instances]])
        self._seen_frame = self._frame[_CURRENT].copy()
        self._may_exit |= self._has_exit[chosen] & (self._seen_frame / self._last[state] >= self._exits[chosen] - 1e-7)
        ended = self._advance(_CURRENT, seconds, self._states.limit[state] > 1)
        self._may_exit |= ended
        self._fired[:, ended] = False
        # A blend moves only while some transition qualifies; else it stalls.
        self._blend((chosen >= 0) & (self._may_exit | ~self._has_exit[chosen]), chosen, seconds, time, log)

    def _blend(self, moves: Bools, chosen: Ints, seconds: Floats, time: float, log: Log) -> None:
        table = self._transitions
        fresh = (moves & (self._transition < 0)).nonzero()[0]
        self._frame[_NEXT, fresh] = table.offset[chosen[fresh]] * (self._last[table.target[chosen[fresh]]] + 1)
        self._frame_time[_NEXT, fresh] = 0
        # Another transition takes over a blend where it stands.
        starts = (moves & (self._transition != chosen)).nonzero()[0]
        targets = table.target[chosen[starts]]
        self._transition[starts], self._state[_NEXT, starts] = chosen[starts], targets
        self._frame[_NEXT, starts] = np.minimum(self._frame[_NEXT, starts], self._last[targets])
        log.add(starts, np.full(len(starts), time), self._states.enter_label[targets])
        self._blend_time += seconds * moves
        done = moves & (self._blend_time > table.duration[chosen] + INSTANT)
        self._advance(_NEXT, seconds * (moves & ~done), np.ones(len(moves), bool))
        self._finish(done.nonzero()[0])

    def _advance(self, side: int, seconds: Floats, loops: Bools) -> Bools:
        """At most one frame, dropping the remainder. Returns who stepped on from the last frame."""
        state, frame, time = self._state[side], self._frame[side], self._frame_time[side]
        time += seconds
        steps = (time + INSTANT) * self._rates[state] * self._speeds()[side] >= 1
        ended = steps & (frame >= self._last[state])
        time[steps] = 0
        frame += steps & ~ended
        frame[ended & loops] = 0
        return ended

    def _finish(self, instances: Ints) -> None:
        for values in (self._state, self._frame, self._frame_time):
            values[_CURRENT, instances] = values[_NEXT, instances]
        self._seen_frame[instances] = self._frame[_CURRENT, instances]
        self._transition[instances], self._blend_time[instances] = -1, 0
        self._may_exit[instances] = self._fired[:, instances] = False

    def _speeds(self) -> Floats:
        """A blend's target ignores its own."""
        return np.stack([self._states.speed[self._state[_CURRENT]], np.ones(len(self._everyone))])

    def _positions(self) -> Floats:
        """In frames, shape (2, instances)."""
        ratio = self._frame_time * self._rates[self._state] * self._speeds()
        return np.minimum(self._frame + np.minimum(ratio, 1), self._last[self._state])

    def _shares(self) -> Floats:
        return np.minimum(self._blend_time / np.maximum(self._transitions.duration[self._transition], INSTANT), 1)

    def _sides(self, instances: Ints) -> Ints:
        return np.where(self._transition[instances] >= 0, _NEXT, _CURRENT)

    def _carry_on(self, old: "ClassicStepper") -> None:
        self.until_update = old.until_update
        states = np.array([self._states.index.get(s.id, -1) for s in old.graph.layers[0].states])[
            old.states(0, self._everyone)
        ]
        kept = (states >= 0).nonzero()[0]
        self.play(0, kept, states[kept], old.progress(0, kept), announce=False)
        self.unannounced[kept] = old.unannounced[kept]
