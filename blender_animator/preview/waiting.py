"""What holds back each transition out of the playing state."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..model.conditions import holds
from ..model.graph import ANY_STATE, Condition, Layer, Parameter, Transition, by_source, origin, tried_from
from ..model.nesting import flattened
from ..runtime.rules import Status


@dataclass(frozen=True)
class Wait:
    transition: Transition  # flattened, so with the conditions of the Entries and Exits on its way
    unmet: tuple[Condition, ...]
    is_early: bool  # its exit time hasn't come
    is_locked_out: bool  # a cross-fade runs that it can't interrupt
    is_never: bool  # it has neither a condition nor an exit time, or exits after a clip that doesn't loop


class Exits:
    """A layer's transitions by the state that they leave. Made once an edit, so that a redraw needn't search."""

    def __init__(self, layer: Layer, parameters: tuple[Parameter, ...]) -> None:
        flat = flattened(layer)
        self.name, self.entry = layer.name, flat.entry
        self.states = {state.id: state for state in flat.states}
        self.ids = {state.name: state.id for state in flat.states}
        self.parameters = {parameter.id: parameter for parameter in parameters}
        self._leaving = by_source([it for it in flat.transitions if it.target in self.states])
        self._interruptible = {origin(it.id) for it in flat.transitions if it.interruptible}

    def of(self, state: str) -> list[Transition]:
        """In the order they are tried."""
        return tried_from(state, self._leaving[ANY_STATE] + self._leaving[state])

    def waits(self, status: Status, values: Mapping[str, float]) -> list[Wait]:
        """One for each drawn transition, by its way that lacks the least. `values` are by parameter id."""
        if status.state not in self.states:
            return []
        loops = self.states[status.state].loop
        is_locked = bool(status.transition) and status.transition not in self._interruptible
        waits = [
            Wait(
                it,
                tuple(condition for condition in it.conditions if not self._holds(condition, values)),
                it.has_exit_time and status.progress < it.exit_time,
                is_locked and not (it.interrupts and it.source == ANY_STATE),
                (it.exit_time > 1 and not loops) if it.has_exit_time else not it.conditions,
            )
            for it in self.of(status.state)
        ]
        drawn = groupby(waits, key=lambda wait: origin(wait.transition.id))
        return [min(ways, key=lambda wait: len(wait.unmet)) for _, ways in drawn]

    def _holds(self, condition: Condition, values: Mapping[str, float]) -> bool:
        parameter = self.parameters.get(condition.parameter)
        return bool(parameter and holds(condition, parameter.kind, np.array(values.get(parameter.id, 0.0))))
