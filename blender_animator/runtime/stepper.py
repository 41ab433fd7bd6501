"""Steps all layers of all instances together, instant by instant."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from ..model.asset import Asset
from ..model.compiled_graph import INSTANT, NONE, CompiledLayer, StateKind
from ..model.graph import origin
from ..model.threads import in_parts
from .classic_record import classic_records
from .cross_fade import CrossFade, normalized
from .driver import DriverFactory
from .events import Log
from .root_motion import RootMotion, RootTracks
from .rules import Rules, Status
from .samples import Samples
from .state_cursor import slack
from .state_machine import StateMachine
from .tables import StateTable, TransitionTable

# A cycle of cuts with next to no time between them must not hang the program: past this, the rest waits a step.
_MOST_INSTANTS, _MOST_INSTANTS_A_SECOND = 1000, 10_000


class Stepper(Rules):
    """Each instance has its own clock, so that it can have its own time scale."""

    def __init__(
        self, asset: Asset, count: int, graph: int = 0, drivers: DriverFactory | None = None, old: Rules | None = None
    ) -> None:
        """Starts in the entry states, or carries on from `old`, which played an earlier version of the graph."""
        assert old is None or isinstance(old, Stepper)
        super().__init__(asset, asset.graphs[graph], count, old)
        self.clock: Floats = old.clock if old else np.zeros(count)
        self._clock_error = np.zeros(count)
        layers = self.graph.layers
        self.machines = [self._machine(layer, drivers) for layer in layers]
        self.unannounced = [np.ones(count, bool) for _ in layers]
        self._has_news = True
        self._masks = [None if layer.mask.min(initial=1) == 1 else layer.mask for layer in layers]
        self._samples: Samples | None = None
        self.finish: Callable[[Samples], Samples] | None = None  # such as IK
        for place in range(len(layers)):
            self._start(place, old)
        if len(asset.root_motion):
            self.machines[0].root = RootMotion(RootTracks(asset), self.machines[0].fade, self.clock)

    def set(self, parameter: int, instances: Ints, values: Floats) -> None:
        super().set(parameter, instances, values)
        self._samples = None

    def set_layer_weight(self, layer: int, instances: Ints, weights: Floats) -> None:
        super().set_layer_weight(layer, instances, weights)
        self._samples = None

    def step(self, dt: float, speeds: Floats) -> tuple[Ints, Floats, Ints]:
        start, log, self._samples = self.clock, Log(), None
        end = np.empty(len(start))

        def advance(part: slice) -> None:
            # Compensated summation: an hour of steps ends where one long step does.
            seconds, error = dt * speeds[part], self._clock_error[part]
            seconds -= error
            np.maximum(start[part] + seconds, start[part], out=end[part])
            np.subtract(end[part], start[part], out=error)
            error -= seconds

        in_parts(len(end), advance)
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
        if root := self.machines[0].root:
            root.move(self.clock, positions, headings)

    def states(self, layer: int, instances: Ints) -> Ints:
        return self.machines[layer].fade.current.state[instances]

    def records(self) -> np.ndarray:
        return classic_records(self.asset, self.machines[0].fade, self.blended().layers[0], self.clock)

    def play(self, layer: int, instances: Ints, states: Ints, progress: Floats, announce: bool) -> None:
        self._follow_parameters()
        self.machines[layer].cut(instances, self.clock[instances], states, progress)
        self.unannounced[layer][instances] |= announce
        self._has_news |= announce
        self._samples = None

    def progress(self, layer: int, instances: Ints) -> Floats:
        return np.maximum(self.machines[layer].fade.current.progress(instances, self.clock[instances]), 0)

    def status(self, layer: int, instance: int) -> Status:
        machine, one = self.machines[layer], np.array([instance])
        transition = machine.transition[instance]
        return Status(
            machine.states.states[machine.fade.current.state[instance]].id,
            self.progress(layer, one).item(),
            origin(machine.transitions.transitions[transition].id) if transition >= 0 else "",
            machine.fade.share(one, self.clock[one]).item(),
        )

    def samples(self) -> Samples:
        return self.finish(self.blended()) if self.finish else self.blended()

    def blended(self) -> Samples:
        """What the layers play, before `finish`."""
        self._samples = self._samples or self._gather_samples()
        return self._samples

    def _gather_samples(self) -> Samples:
        self._follow_parameters()
        layers = [self.machines[0].fade.samples(self.clock)]
        for place, machine in enumerate(self.machines[1:], 1):
            layer, weights = normalized(machine.fade.samples(self.clock)), self.layer_weights[place]
            if (parameter := self.graph.layers[place].weight_parameter) != NONE:
                weights = weights * np.clip(self.parameters.get(parameter, np.arange(len(weights))), 0, 1)
            layers.append(replace(layer, layer_weights=layer.layer_weights * weights, mask=self._masks[place]))
        return Samples(tuple(layers), self.graph.blending)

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
        for layer, machine, waiting in zip(self.graph.layers, self.machines, self.unannounced, strict=True):
            if not layer.empty:
                instances = waiting.nonzero()[0]
                states = machine.fade.current.state[instances]
                log.add(instances, self.clock[instances], machine.states.enter_label[states])
            waiting[:] = False
        self._has_news = False

    def _machine(self, layer: CompiledLayer, drivers: DriverFactory | None) -> StateMachine:
        states = StateTable(layer, self.clips, self.labels)
        fade = CrossFade(states, self.parameters, self.clips, len(self.clock), self.graph.blending, layer.additive)
        if drivers:
            fade.drivers = {n: drivers(s) for n, s in enumerate(layer.states) if s.kind is not StateKind.TIMED}
        return StateMachine(states, TransitionTable(layer, self.parameters), self.parameters, fade)

    def _start(self, place: int, old: "Stepper | None") -> None:
        layer, machine = self.graph.layers[place], self.machines[place]
        fresh: Ints = np.arange(len(self.clock))
        earlier = [known.id for known in old.graph.layers] if old else []
        if old and layer.id in earlier:
            was = earlier.index(layer.id)
            fresh = machine.carry_on(old.machines[was], self.clock)
            self.unannounced[place] = old.unannounced[was].copy()
            if layer.weight == old.graph.layers[was].weight:
                self.layer_weights[place] = old.layer_weights[was]
        machine.cut(fresh, self.clock[fresh], np.full(len(fresh), machine.states.entry), np.zeros(len(fresh)))
        self.unannounced[place][fresh] = True
