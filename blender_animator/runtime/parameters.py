"""Every instance's parameter values, and which of the graph's conditions they satisfy."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Ints
from ..model.compiled_graph import CompiledGraph
from ..model.conditions import holds
from ..model.graph import ParameterKind

Bits = NDArray[np.uint64]


class Parameters:
    """Each condition is one bit, worked out when its parameter is set, so a step only compares masks.

    A trigger that some condition reads has its value in that bit.
    """

    def __init__(self, graph: CompiledGraph, count: int) -> None:
        self.all, self._conditions = graph.parameters, graph.conditions
        self._tests: list[list[int]] = [[] for _ in self.all]
        for place, condition in enumerate(graph.conditions):
            self._tests[condition.parameter].append(place)
        triggers = [p for p, parameter in enumerate(self.all) if parameter.kind is ParameterKind.TRIGGER]
        self._trigger_bit = {trigger: self._tests[trigger][0] for trigger in triggers if self._tests[trigger]}
        self.words = len(graph.conditions) // 64 + 1
        self.bits: Bits = np.zeros((self.words, count), np.uint64)
        self.trigger_bits = self.mask(self._trigger_bit.values())
        self._values = np.full((len(self.all), count), np.nan)
        states = [state for layer in graph.layers for state in layer.states]
        self._timing = {p for s in states for p in (s.speed_parameter, *(i for tree in s.trees for i in tree.inputs))}
        self.retry = np.zeros(count, bool)  # a condition has changed since the last step
        self.retime = np.zeros(count, bool)  # so has a speed or a blend tree's input
        everyone = np.arange(count)
        for place, parameter in enumerate(self.all):
            self.set(place, everyone, np.full(count, parameter.default))

    def mask(self, conditions: Iterable[int]) -> Bits:
        """The bits that all of `conditions` need, shape (words,)."""
        return np.frombuffer(sum({1 << place for place in conditions}).to_bytes(8 * self.words, "little"), "<u8")

    def get(self, parameter: int, instances: Ints) -> Floats:
        if parameter in self._trigger_bit:
            word, bit = divmod(self._trigger_bit[parameter], 64)
            return (self.bits[word][instances] >> np.uint64(bit) & np.uint64(1)).astype(float)
        return self._values[parameter][instances]

    def set(self, parameter: int, instances: Ints, values: Floats) -> None:
        changed = (self.get(parameter, instances) != values).nonzero()[0]
        if not len(changed):
            return
        if len(changed) < len(instances):
            instances, values = instances[changed], values[changed]
        self._values[parameter][instances] = values
        if parameter in self._timing:
            self.retime[instances] = True
        for place in self._tests[parameter]:
            word, bit = divmod(place, 64)
            bits, flag = self.bits[word], np.uint64(1 << bit)
            holding = holds(self._conditions[place], self.all[parameter].kind, values)
            flipped = instances[((bits[instances] & flag) != 0) != holding]
            bits[flipped] ^= flag
            self.retry[flipped] = True

    def carry_on(self, old: "Parameters") -> None:
        """Keep the values of an earlier version of the graph. One still at its default follows a new default."""
        everyone, known = np.arange(len(self.retry)), {(p.id, p.kind): place for place, p in enumerate(old.all)}
        for place, parameter in enumerate(self.all):
            if (was := known.get((parameter.id, parameter.kind))) is not None:
                values = old.get(was, everyone)
                own = values != old.all[was].default
                self.set(place, everyone[own], values[own])
