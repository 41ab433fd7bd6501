"""One state or one transition, shown by itself whatever the parameters say. The crowd waits meanwhile."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..model.compiled_graph import NONE, CompiledLayer, CompiledState, CompiledTransition
from ..model.errors import AnimatorError
from ..model.graph import ANY_STATE, Graph, Transition
from ..model.nesting import Nesting
from ..runtime.rules import Rules, Status
from ..runtime.samples import Samples
from ..runtime.stepper import Stepper

_ONE = np.zeros(1, int)
_LEAD_SECONDS = 1.0  # the most of each state that a looping transition shows round its cross-fade
_REST_SECONDS = 0.4  # on the last frame of a state that doesn't loop, before it plays again
EXAMPLE_EXIT = 0.5  # where a transition without an exit time is shown to start


@dataclass(frozen=True)
class Cue:
    """What to show, by id."""

    layer: str
    state: str = ""
    transition: str = ""
    values: Mapping[str, float] = field(default_factory=dict)  # parameters that differ from the watched instance's


class Audition:
    """The runtime plays it, from the preview's own asset, as a graph that has nothing else.

    `position` is a state's progress, or the seconds since a transition started, which are negative before it.
    """

    def __init__(
        self, cue: Cue, graph: Graph | None, rules: Rules, watched: int, position: float | None = None
    ) -> None:
        self.cue, whole = cue, rules.asset.graphs[0]
        layer = next((it for it in whole.layers if it.id == cue.layer), None)
        if graph is None or layer is None:
            raise AnimatorError("This layer doesn't play. See Problems in the sidebar.")
        self._route = route = _route(graph, cue) if cue.transition else None
        self._exit = route.exit_time if route and route.has_exit_time else EXAMPLE_EXIT
        layers = [_with_only(layer, route) if route else _alone(layer, _state(layer, cue.state))]
        if layer is not whole.layers[0]:
            layers.insert(0, _alone(whole.layers[0], whole.layers[0].states[whole.layers[0].entry]))
        one = np.array([watched])
        values = {it.id: rules.parameters.get(at, one).item() for at, it in enumerate(rules.graph.parameters)}
        values |= cue.values
        parameters = tuple(replace(it, default=values.get(it.id, it.default)) for it in whole.parameters)
        alone = replace(whole, parameters=parameters, conditions=(), layers=tuple(layers))
        self._asset = replace(rules.asset, graphs=(alone,), root_motion=rules.asset.root_motion[:0])  # on the spot
        self._place, self._loops = len(layers) - 1, layers[-1].states[0].loop
        self._stepper = Stepper(self._asset, 1)
        self._rate = self._stepper.machines[-1].fade.current.rate.item()  # of the first state
        self._first = -min(self._exit / self._rate, _LEAD_SECONDS) if route else 0.0
        self.seek(self._first if position is None else position)

    def seek(self, position: float) -> None:
        self.position, self._stepper = position, Stepper(self._asset, 1)
        progress = self._exit + min(position, 0) * self._rate if self._route else position
        if not self._route and progress == 1:
            progress -= 1e-6  # the end of a loop's bar is its last frame, not its first
        self._stepper.play(self._place, _ONE, _ONE, np.array([progress]), announce=False)
        if self._route and position >= 0:
            self._stepper.step(position, np.ones(1))

    def step(self, seconds: float) -> None:
        """Play on, round and round."""
        if self._route:
            last, position = self._route.duration + _LEAD_SECONDS, self.position + seconds
        else:
            last, position = 1 + _REST_SECONDS * self._rate * (not self._loops), self.position + seconds * self._rate
        self.seek(position if position < last else self._first + (position - last) % (last - self._first))

    def samples(self) -> Samples:
        return self._stepper.samples()

    def status(self) -> Status:
        return self._stepper.status(self._place, 0)


def _route(graph: Graph, cue: Cue) -> Transition:
    """From a state to a state. Through an Entry or an Exit, it takes the way that needs no further condition."""
    layer = next(it for it in graph.layers if it.id == cue.layer)
    drawn, nesting = next((it for it in layer.transitions if it.id == cue.transition), None), Nesting(layer)
    routes = nesting.routes(replace(drawn, has_exit_time=True)) if drawn else []
    if not routes:
        raise AnimatorError("This transition is muted, or leads to no state, so there is nothing to show.")
    source = nesting.first_state() if drawn.source == ANY_STATE else drawn.source
    return replace(routes[-1], source=source, has_exit_time=drawn.has_exit_time)


def _state(layer: CompiledLayer, key: str) -> CompiledState:
    """With no way out."""
    state = next((it for it in layer.states if it.id == key), None)
    if state is None:
        raise AnimatorError("This state isn't in the preview. See Problems in the sidebar.")
    return replace(state, choices=(), exit_times=())


def _alone(layer: CompiledLayer, state: CompiledState) -> CompiledLayer:
    states = (replace(state, choices=(), exit_times=()),)
    return replace(layer, states=states, transitions=(), entry=0, weight=1.0, weight_parameter=NONE)


def _with_only(layer: CompiledLayer, route: Transition) -> CompiledLayer:
    """The transition starts at the first step."""
    source, target = _state(layer, route.source), _state(layer, route.target)
    offset = route.offset if target.loop else min(route.offset, 1.0)
    transition = CompiledTransition(route.id, 1, (), -math.inf, offset, route.duration, interruptible=False)
    return replace(_alone(layer, source), states=(replace(source, choices=(0,)), target), transitions=(transition,))
