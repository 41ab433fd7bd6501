"""Steps all layers of all instances together, instant by instant."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from ..model.graph import DistanceMotion, Layer, MatchingMotion
from .classic_record import classic_records
from .cross_fade import CrossFade, normalized
from .driver import DriverFactory
from .events import Labels, Log
from .parameters import Parameters
from .playable import Playable
from .root_motion import RootMotion, RootTracks
from .samples import Samples
from .state_cursor import slack
from .state_machine import StateMachine
from .tables import INSTANT, StateTable, TransitionTable

# A cycle of cuts with next to no time between them must not hang the program: past this, the rest waits a step.
_MOST_INSTANTS, _MOST_INSTANTS_A_SECOND = 1000, 10_000


class Stepper:
    """Each instance has its own clock, so that it can have its own time scale."""

    def __init__(
        self, playable: Playable, count: int, drivers: DriverFactory | None = None, old: "Stepper | None" = None
    ) -> None:
        """Starts in the entry states, or carries on from `old`, which played an earlier version of the graph."""
        self.playable, self.labels = playable, Labels()
        self.parameters = Parameters(playable.graph, count)
        self.clock: Floats = old.clock if old else np.zeros(count)
        self._clock_error = np.zeros(count)
        if old:
            self.parameters.carry_on(old.parameters)
        layers = playable.graph.layers
        self.machines = [self._machine(layer, drivers) for layer in layers]
        self.layer_weights = [np.full(count, min(max(float(layer.weight), 0), 1)) for layer in layers]
        self._unannounced = [np.ones(count, bool) for _ in layers]
        self._has_news = True
        names = playable.bake.skeleton.names
        self._masks = [None if layer.mask is None else np.isin(names, layer.mask).astype(float) for layer in layers]
        for place in range(len(layers)):
            self._start(place, old)
        if playable.travels:
            self.machines[0].root = RootMotion(RootTracks(playable.travels), self.machines[0].fade, self.clock)

    def step(self, dt: float, speeds: Floats) -> tuple[Ints, Floats, Ints]:
        """Returns who met what: instances, seconds into the step, and labels."""
        start, log = self.clock, Log()
        # Compensated summation: an hour of steps ends where one long step does.
        seconds = dt * speeds - self._clock_error
        end = np.maximum(start + seconds, start)
        self._clock_error = (end - start) - seconds
        self._follow_parameters()
        self._announce(log)
        for machine in self.machines:
            machine.step_end = end
            machine.drive(start)
        self._run(start, end, log)
        self.clock = end
        instances, times, labels = log.columns()
        if len(instances):
            times = np.minimum((times - start[instances]) / np.maximum(speeds[instances], 1e-200), dt)
        return instances, times, labels

    def move(self, positions: Floats, headings: Floats) -> None:
        """Add the last step's root motion."""
        if root := self.machines[0].root:
            root.move(self.clock, positions, headings)

    def states(self, layer: int, instances: Ints) -> Ints:
        """Places among the layer's states."""
        return self.machines[layer].fade.current.state[instances]

    def records(self) -> np.ndarray:
        return classic_records(self.playable, self.machines[0].fade, self.samples().layers[0], self.clock)

    def play(self, layer: int, instances: Ints, states: Ints, progress: Floats, announce: bool) -> None:
        self._follow_parameters()
        self.machines[layer].cut(instances, self.clock[instances], states, progress)
        self._unannounced[layer][instances] |= announce
        self._has_news |= announce

    def progress(self, layer: int, instances: Ints) -> Floats:
        return np.maximum(self.machines[layer].fade.current.progress(instances, self.clock[instances]), 0)

    def status(self, layer: int, instance: int) -> tuple[str, float, str, float]:
        machine, one = self.machines[layer], np.array([instance])
        transition = machine.transition[instance]
        return (
            machine.states.states[machine.fade.current.state[instance]].id,
            self.progress(layer, one).item(),
            machine.transitions.transitions[transition].id if transition >= 0 else "",
            machine.fade.share(one, self.clock[one]).item(),
        )

    def samples(self) -> Samples:
        self._follow_parameters()
        layers = [self.machines[0].fade.samples(self.clock)]
        for machine, weights, mask in list(zip(self.machines, self.layer_weights, self._masks, strict=True))[1:]:
            layer = normalized(machine.fade.samples(self.clock))
            layers.append(replace(layer, layer_weights=layer.layer_weights * weights, mask=mask))
        return Samples(tuple(layers), self.playable.graph.blending)

    def _run(self, start: Floats, end: Floats, log: Log) -> None:
        """Each round takes every busy instance to its next instant. Layers go together because they share triggers."""
        retry = reduce(np.logical_or, [machine.retry for machine in self.machines], self.parameters.retry)
        horizon = end + INSTANT
        wake = reduce(np.minimum, [machine.wake for machine in self.machines])
        instances = (retry | (wake <= horizon)).nonzero()[0]
        if not len(instances):
            return
        must_try: Bools | None = retry[instances]
        now = np.maximum(start[instances], np.where(retry[instances], 0, wake[instances]))
        for flags in (self.parameters.retry, *(machine.retry for machine in self.machines)):
            flags[:] = False
        for _ in range(_MOST_INSTANTS + int(_MOST_INSTANTS_A_SECOND * (end[instances] - now).max())):
            self._visit(instances, now, must_try, log)
            now = reduce(np.minimum, [machine.wake[instances] for machine in self.machines])
            rows = (now <= horizon[instances]).nonzero()[0]
            if not len(rows):
                return
            instances, now, must_try = instances[rows], now[rows], None

    def _visit(self, instances: Ints, now: Floats, must_try: Bools | None, log: Log) -> None:
        if len(self.machines) == 1:
            self.machines[0].visit(instances, now, must_try, log)
            return
        for machine in self.machines:
            due = machine.wake[instances] <= now + slack(now) / 2
            if len(rows := (due if must_try is None else due | must_try).nonzero()[0]):
                machine.visit(instances[rows], now[rows], None if must_try is None else must_try[rows], log)

    def _follow_parameters(self) -> None:
        if len(instances := self.parameters.retime.nonzero()[0]):
            self.parameters.retime[:] = False
            for machine in self.machines:
                machine.retime(instances, self.clock[instances])

    def _announce(self, log: Log) -> None:
        """Report states that were entered between steps."""
        if not self._has_news:
            return
        for layer, machine, waiting in zip(self.playable.graph.layers, self.machines, self._unannounced, strict=True):
            if layer.states:
                instances = waiting.nonzero()[0]
                states = machine.fade.current.state[instances]
                log.add(instances, self.clock[instances], machine.states.enter_label[states])
            waiting[:] = False
        self._has_news = False

    def _machine(self, layer: Layer, drivers: DriverFactory | None) -> StateMachine:
        playable, count = self.playable, len(self.clock)
        is_base = layer is playable.graph.layers[0]
        states = StateTable(layer, playable.bake, playable.rest_clip if is_base else None, self.labels)
        additive = layer.additive and not is_base
        fade = CrossFade(states, self.parameters, playable.bake, count, playable.graph.blending, additive)
        for place, state in enumerate(states.states):
            if drivers and isinstance(state.motion, DistanceMotion | MatchingMotion) and (driver := drivers(state)):
                fade.drivers[place] = driver
        return StateMachine(states, TransitionTable(layer, states, self.parameters), self.parameters, fade)

    def _start(self, place: int, old: "Stepper | None") -> None:
        layer, machine = self.playable.graph.layers[place], self.machines[place]
        fresh: Ints = np.arange(len(self.clock))
        earlier = [known.id for known in old.playable.graph.layers] if old else []
        if old and layer.id in earlier:
            was = earlier.index(layer.id)
            fresh = machine.carry_on(old.machines[was], self.clock)
            self._unannounced[place] = old._unannounced[was].copy()
            if layer.weight == old.playable.graph.layers[was].weight:
                self.layer_weights[place] = old.layer_weights[was]
        machine.cut(fresh, self.clock[fresh], np.full(len(fresh), machine.states.entry), np.zeros(len(fresh)))
        self._unannounced[place][fresh] = True
