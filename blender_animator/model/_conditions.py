"""When a transition's conditions hold."""

import numpy as np

from ._arrays import Bools, Floats
from ._graph import Comparison, Condition, ParameterKind

FLOAT_TOLERANCE = 1e-4  # the classic engine's


def holds(condition: Condition, kind: ParameterKind, values: Floats) -> Bools:
    """Whether the condition holds for each of `values` of its parameter."""
    if kind is ParameterKind.TRIGGER:
        return values != 0
    wanted = float(condition.value != 0) if kind is ParameterKind.BOOL else condition.value
    if condition.comparison is Comparison.GREATER:
        return values > wanted
    if condition.comparison is Comparison.LESS:
        return values < wanted
    equal = np.abs(values - wanted) < FLOAT_TOLERANCE
    return equal if condition.comparison is Comparison.EQUALS else ~equal
