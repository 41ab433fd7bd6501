"""An entry of the problems list, and the graph edits that fixes are made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from ...model.graph import Graph, Layer, Transition, origin

ClipSizes = Mapping[str, tuple[int, float]]  # frames and frames a second, by name
Edit = Callable[[Graph], Graph]


class Severity(StrEnum):
    ERROR = "error"  # something drawn doesn't play
    WARNING = "warning"  # it plays, but probably not as meant
    NOTE = "note"  # true of most graphs; worth knowing, with nothing to mend


@dataclass(frozen=True)
class Fix:
    label: str
    apply: Edit


@dataclass(frozen=True)
class Problem:
    message: str
    severity: Severity
    layer: str = ""  # ids, where it has a place
    state: str = ""
    transition: str = ""
    fix: Fix | None = None


Finding = tuple[str, Fix | None]  # a problem's message and remedy, before it has a place


def title(layer: Layer, transition: Transition) -> str:
    return f"'{layer.names.get(transition.source, '?')}' to '{layer.names.get(transition.target, '?')}'"


def edit_graph(**changes: Any) -> Edit:
    return lambda graph: replace(graph, **changes)


def edit_layer(key: str, change: Callable[[Layer], Layer]) -> Edit:
    return lambda graph: replace(graph, layers=tuple(change(one) if one.id == key else one for one in graph.layers))


def edit_state(layer: Layer, key: str, **changes: Any) -> Edit:
    def change(now: Layer) -> Layer:
        return replace(now, states=tuple(replace(s, **changes) if s.id == key else s for s in now.states))

    return edit_layer(layer.id, change)


def edit_machine(layer: Layer, key: str, **changes: Any) -> Edit:
    def change(now: Layer) -> Layer:
        return replace(now, machines=tuple(replace(m, **changes) if m.id == key else m for m in now.machines))

    return edit_layer(layer.id, change)


def edit_transition(layer: Layer, key: str, **changes: Any) -> Edit:
    key = origin(key)

    def change(now: Layer) -> Layer:
        return replace(now, transitions=tuple(replace(t, **changes) if t.id == key else t for t in now.transitions))

    return edit_layer(layer.id, change)


def remove_transition(layer: Layer, key: str) -> Edit:
    return edit_layer(layer.id, lambda now: replace(now, transitions=tuple(t for t in now.transitions if t.id != key)))
