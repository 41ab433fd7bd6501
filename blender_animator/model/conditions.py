"""When a transition's conditions hold."""

from collections.abc import Sequence

import numpy as np

from .arrays import Bools, Floats
from .compiled_graph import CompiledCondition
from .graph import Comparison, Condition, ParameterKind

FLOAT_TOLERANCE = 1e-4  # the classic engine's


def holds(condition: Condition | CompiledCondition, kind: ParameterKind, values: Floats) -> Bools:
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


def can_hold(conditions: Sequence[Condition], kind: ParameterKind) -> bool:
    """Whether any value of one parameter satisfies all of these conditions on it."""
    edges = np.add.outer([condition.value for condition in conditions], [-FLOAT_TOLERANCE, 0, FLOAT_TOLERANCE])
    edges = np.unique([*edges.ravel(), edges.min() - 2, edges.max() + 2])
    if kind is ParameterKind.FLOAT:
        values = np.concatenate([edges, (edges[1:] + edges[:-1]) / 2])
    elif kind is ParameterKind.INT:
        values = np.concatenate([np.floor(edges), np.ceil(edges)])
    else:
        values = np.array([0.0, 1.0])
    return bool(np.all([holds(condition, kind, values) for condition in conditions], axis=0).any())
