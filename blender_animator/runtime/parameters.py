"""Every instance's parameter values, and which of the graph's conditions they satisfy."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Ints
from ..model.conditions import holds
from ..model.graph import BlendTree, Condition, Graph, Parameter, ParameterKind

Bits = NDArray[np.uint64]


class Parameters:
    """Each distinct condition is one bit, worked out when its parameter is set, so a step only compares masks.

    A trigger's value is its bit.
    """

    def __init__(self, graph: Graph, count: int) -> None:
        self.by_id = {parameter.id: parameter for parameter in graph.parameters}
        self._bit_of: dict[Condition, int] = {}
        self._tests: dict[str, list[Condition]] = {key: [] for key in self.by_id}
        triggers = [Condition(p.id) for p in graph.parameters if p.kind is ParameterKind.TRIGGER]
        used = [
            c for layer in graph.layers for t in layer.transitions for c in t.conditions if c.parameter in self.by_id
        ]
        for condition in dict.fromkeys(map(self._canonical, triggers + used)):
            self._bit_of[condition] = len(self._bit_of)
            self._tests[condition.parameter].append(condition)
        self.words = len(self._bit_of) // 64 + 1
        self.bits: Bits = np.zeros((self.words, count), np.uint64)
        self.trigger_bits = self.mask(triggers)
        self._values = {key: np.full(count, np.nan) for key in self.by_id}
        self._timing = _timing_parameters(graph)
        self.retry = np.zeros(count, bool)  # a condition has changed since the last step
        self.retime = np.zeros(count, bool)  # so has a speed or a blend tree's input
        everyone = np.arange(count)
        for parameter in self.by_id.values():
            self.set(parameter.id, everyone, np.full(count, starting_value(parameter)))

    def mask(self, conditions: Iterable[Condition]) -> Bits:
        """The bits that all of `conditions` need, shape (words,)."""
        mask = sum({1 << self._bit_of[self._canonical(condition)] for condition in conditions})
        return np.frombuffer(mask.to_bytes(8 * self.words, "little"), "<u8")

    def get(self, key: str, instances: Ints) -> Floats:
        if self.by_id[key].kind is ParameterKind.TRIGGER:
            word, bit = divmod(self._bit_of[Condition(key)], 64)
            return (self.bits[word][instances] >> np.uint64(bit) & np.uint64(1)).astype(float)
        return self._values[key][instances]

    def set(self, key: str, instances: Ints, values: Floats) -> None:
        changed = (self.get(key, instances) != values).nonzero()[0]
        if not len(changed):
            return
        if len(changed) < len(instances):
            instances, values = instances[changed], values[changed]
        self._values[key][instances] = values
        if key in self._timing:
            self.retime[instances] = True
        for condition in self._tests[key]:
            word, bit = divmod(self._bit_of[condition], 64)
            bits, flag = self.bits[word], np.uint64(1 << bit)
            flipped = instances[((bits[instances] & flag) != 0) != holds(condition, self.by_id[key].kind, values)]
            bits[flipped] ^= flag
            self.retry[flipped] = True

    def carry_on(self, old: "Parameters") -> None:
        """Keep the values of an earlier version of the graph. One still at its default follows a new default."""
        everyone = np.arange(len(self.retry))
        for key, parameter in self.by_id.items():
            if key in old.by_id and old.by_id[key].kind is parameter.kind:
                values = old.get(key, everyone)
                own = values != starting_value(old.by_id[key])
                self.set(key, everyone[own], values[own])

    def _canonical(self, condition: Condition) -> Condition:
        is_trigger = self.by_id[condition.parameter].kind is ParameterKind.TRIGGER
        return Condition(condition.parameter) if is_trigger else condition


def starting_value(parameter: Parameter) -> float:
    if parameter.kind is ParameterKind.FLOAT:
        return float(parameter.default)
    return float(round(parameter.default) if parameter.kind is ParameterKind.INT else parameter.default != 0)


def _timing_parameters(graph: Graph) -> set[str]:
    states = [state for layer in graph.layers for state in layer.states]
    trees = [state.motion for state in states if isinstance(state.motion, BlendTree)]
    return {state.speed_parameter for state in states} | {key for tree in trees for key in tree.parameters}
