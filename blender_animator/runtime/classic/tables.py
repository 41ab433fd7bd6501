"""A translated graph as the classic engine holds it once it has loaded. Its numbers are single precision."""

import numpy as np

from ...model.arrays import Bools, Ints
from ...model.compiled_graph import CompiledLayer
from ...model.graph import Graph, Transition, by_source, clip_motions
from ...model.names import plain_function
from ...offline.graph.classic_rules import chosen_at_load, considered, loaded
from ..events import Labels
from ..padding import padded
from ..parameters import Parameters


class ClassicTransitions:
    """The last row, which -1 also names, stands for no transition."""

    def __init__(self, graph: Graph, layer: CompiledLayer, parameters: Parameters) -> None:
        places, drawn = (
            {state.id: place for place, state in enumerate(layer.states)},
            by_source(graph.layers[0].transitions),
        )
        rows: list[Transition] = []
        choices, at_load = [], []
        for state in layer.states:
            own = drawn.get(state.id, [])
            held, first = loaded(own), chosen_at_load(own, graph.parameters)
            choices.append([len(rows) + place for place in considered(held)])
            at_load.append(-1 if first is None else len(rows) + first)
            rows += held
        self._choices, self._at_load, self._parameters = padded(choices, -1), np.array(at_load), parameters
        self.ids = [t.id for t in rows]
        self.target = np.array([places[t.target] for t in rows] + [0])
        self.has_exit = np.array([t.has_exit_time for t in rows] + [False])
        self._can_start = self.has_exit | np.array([bool(t.conditions) for t in rows] + [False])
        numbers = [(t.exit_time, max(t.offset, 0), max(t.duration, 0)) for t in rows]
        self.exit_time, self.offset, self.duration = np.array([*numbers, (0, 0, 0)], np.float32).T
        compiled = {t.id: t.conditions for t in layer.transitions}
        needs = [parameters.mask(compiled[t.id] if t.conditions else ()) for t in rows]
        self._needs = np.stack([*needs, parameters.mask(())], axis=1)

    def chosen(self, states: Ints, has_set: Bools) -> Ints:
        """Each instance's one transition. The choice made at load stands until it has set a parameter."""
        choices = self._choices.take(states, axis=1)
        holding = self._hold(choices) & (choices >= 0)
        first = np.where(holding.any(axis=0), choices[holding.argmax(axis=0), np.arange(len(states))], -1)
        return np.where(has_set, first, self._at_load[states])

    def qualify(self, chosen: Ints, may_exit: Bools) -> Bools:
        return self._can_start[chosen] & self._hold(chosen) & (may_exit | ~self.has_exit[chosen])

    def _hold(self, rows: Ints) -> Bools:
        words = zip(self._parameters.bits, self._needs, strict=True)
        return np.logical_and.reduce([(needs[rows] & ~bits) == 0 for bits, needs in words])


class ClassicEvents:
    """In stored order, shape (most, states). Padding has a time that never comes."""

    def __init__(self, graph: Graph, layer: CompiledLayer, labels: Labels) -> None:
        motions = {state.id: clip_motions(state.motion) for state in graph.layers[0].states}
        events = [[e for m in motions.get(state.id, ()) for e in m.events if e.function] for state in layer.states]
        self.time = padded([[event.time for event in own] for own in events], np.inf).astype(np.float32)
        names = [[plain_function(event.function) for event in own] for own in events]
        self.label = padded([[labels.code("event", name, layer.name) for name in own] for own in names], -1)
