"""Seeded differences between the members of a crowd."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Bools, Floats
from ..model.graph import Graph, Parameter, ParameterKind, blend_trees
from ..runtime.animator import Animator

TICKS_A_SECOND = 10  # moments at which random triggers may fire


@dataclass(frozen=True)
class Choice:
    """How one parameter varies."""

    parameter: str  # its id
    varies: bool
    share: float = 0.5  # of a Bool: the instances that start with the opposite of its default
    per_minute: float = 0.0  # of a trigger: how often it fires for each instance, on average


def varies_unasked(kind: ParameterKind) -> bool:
    """A Bool or a trigger may well mean death, so those vary only by choice."""
    return kind in (ParameterKind.FLOAT, ParameterKind.INT)


@dataclass(frozen=True)
class Variety:
    """Each amount is 0 to 1. The first instance never varies: it shows the graph as it was drawn."""

    seed: int = 0
    phase: float = 1.0
    speed: float = 0.1
    heading: float = 0.0
    parameters: float = 0.0  # the share of instances that get a random number
    choices: tuple[Choice, ...] = ()

    def headings(self, count: int) -> Floats:
        return self.heading * np.pi * self._noise(0, count, -1)

    def apply(self, animator: Animator, graph: Graph | None, first: int = 0) -> None:
        """Vary a new animator, whose instances stand for those of the crowd from `first` on."""
        count = first + animator.count
        animator.speeds = 1 + self.speed * self._noise(1, count, -1)[first:]
        if self.phase and count > 1:
            animator.play(progress=self.phase * self._noise(2, count)[first:])
        if not graph:
            return
        choices = {choice.parameter: choice for choice in self.choices}
        for place, parameter in enumerate(graph.parameters):
            choice = choices.get(parameter.id, Choice(parameter.id, varies_unasked(parameter.kind)))
            share = choice.share if parameter.kind is ParameterKind.BOOL else self.parameters
            if choice.varies and share and parameter.kind is not ParameterKind.TRIGGER:
                values = _spread(graph, parameter, self._noise(3 + 2 * place, count))
                varied = (self._noise(4 + 2 * place, count) > 1 - share)[first:]
                # Only for those, since the classic engine plays differently once any parameter is set.
                animator.set(parameter.name, values[first:][varied], varied)

    def firing(self, graph: Graph | None, ticks: range, count: int) -> dict[str, Bools]:
        """For each trigger that fires in these ticks, by name, the instances for which it does."""
        rates = {
            it.parameter: it.per_minute / 60 / TICKS_A_SECOND for it in self.choices if it.varies and it.per_minute
        }
        fired = {}
        for place, parameter in enumerate(graph.parameters if graph and rates and ticks else ()):
            if parameter.kind is ParameterKind.TRIGGER and parameter.id in rates:
                chosen = np.zeros(count, bool)
                for tick in ticks:
                    chosen |= (
                        np.random.default_rng([self.seed, 3 + 2 * place, tick]).random(count) < rates[parameter.id]
                    )
                chosen[0] = False
                fired[parameter.name] = chosen
        return {name: chosen for name, chosen in fired.items() if chosen.any()}

    def _noise(self, stream: int, count: int, low: float = 0.0) -> Floats:
        """Uniform up to 1. An instance keeps its value when the crowd grows."""
        values = np.random.default_rng([self.seed, stream]).uniform(low, 1, count)
        values[0] = 0
        return values


def _spread(graph: Graph, parameter: Parameter, noise: Floats) -> Floats:
    """Values on both sides of every threshold that the graph holds the parameter against."""
    if parameter.kind is ParameterKind.BOOL:
        return np.full(len(noise), float(not parameter.default))
    low, high = _range_of(graph, parameter)
    if parameter.kind is ParameterKind.INT:
        return np.floor(np.floor(low) + noise * (np.ceil(high) - np.floor(low) + 1))
    return low + noise * (high - low)


def _range_of(graph: Graph, parameter: Parameter) -> tuple[float, float]:
    marks = [parameter.default]
    for layer in graph.layers:
        conditions = (condition for transition in layer.transitions for condition in transition.conditions)
        for condition in conditions:
            if condition.parameter == parameter.id:  # reach a little past it, or nobody would cross
                marks.append(condition.value + 0.3 * (condition.value - parameter.default))
        for tree in (tree for state in layer.states for tree in blend_trees(state.motion)):
            axes = [axis for axis, used in enumerate(tree.parameters) if used == parameter.id]
            marks += [child.position[axis] for axis in axes for child in tree.children]
    return (min(marks), max(marks)) if min(marks) < max(marks) else (marks[0], marks[0] + 1)
