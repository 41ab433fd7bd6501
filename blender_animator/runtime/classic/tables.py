"""A classic graph as padded columns. Its numbers are single precision."""

import numpy as np

from ...model.arrays import Bools, Ints
from ...model.compiled_classic import ClassicGraph
from ..events import Labels
from ..padding import padded
from ..parameters import Parameters


class ClassicTransitions:
    """The last row, which -1 also names, stands for no transition."""

    def __init__(self, graph: ClassicGraph, parameters: Parameters) -> None:
        rows, self._parameters = graph.transitions, parameters
        self._choices = padded([state.choices for state in graph.states], -1)
        self._at_load = np.array([state.choice_at_load for state in graph.states])
        self.ids = [t.id for t in rows]
        self.target = np.array([t.target for t in rows] + [0])
        self.has_exit = np.array([t.has_exit_time for t in rows] + [False])
        self._can_start = self.has_exit | np.array([bool(t.conditions) for t in rows] + [False])
        numbers = [(t.exit_time, t.offset, t.duration) for t in rows]
        self.exit_time, self.offset, self.duration = np.array([*numbers, (0, 0, 0)], np.float32).T
        self._needs = np.stack([*(parameters.mask(t.conditions) for t in rows), parameters.mask(())], axis=1)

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

    def __init__(self, graph: ClassicGraph, layer: str, labels: Labels) -> None:
        self.time = padded([[e.time for e in state.events] for state in graph.states], np.inf).astype(np.float32)
        codes = [[labels.code("event", e.function, layer) for e in state.events] for state in graph.states]
        self.label = padded(codes, -1)
