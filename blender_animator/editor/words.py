"""Short descriptions of what a graph holds."""

from collections.abc import Mapping
from typing import Any

from ..model.graph import Condition, Parameter, ParameterKind
from ..nodes.compile import typed
from ..nodes.lookup import ANY, MEMBERS, STATE, state_by_id
from ..preview.waiting import Exits, Wait
from ..runtime.events import PlaybackEvent
from ..scene.translations import pgettext_iface

_SIGNS = {"EQUALS": "=", "NOT_EQUAL": "≠", "GREATER": ">", "LESS": "<"}


def node_name(node: Any) -> str:
    if node is None:
        return "?"
    return node.draw_label() if node.bl_idname in MEMBERS else pgettext_iface(node.bl_label)


def transition_name(node: Any, transition: Any) -> str:
    return f"{node_name(node)} → {node_name(state_by_id(node.id_data, transition.target))}"


def is_timed(node: Any) -> bool:
    """The transitions of an Entry or a machine only choose the way."""
    return node.bl_idname in (STATE, ANY)


def event_text(event: PlaybackEvent) -> str:
    return " ".join(filter(None, (event.name, f"{event.number:g}" * bool(event.number), event.text)))


def when(node: Any, transition: Any) -> str:
    """Such as "Speed > 0.1, not Armed, at 0.9"."""
    parts = [_condition(condition) for condition in transition.conditions]
    if not is_timed(node):
        return ", ".join(parts) or pgettext_iface("always")
    if transition.has_exit_time:
        wording = pgettext_iface("at the end") if transition.exit_time == 1 else pgettext_iface("at {:.3g}")
        parts.append(wording.format(transition.exit_time))
    return ", ".join(parts) or pgettext_iface("never")


def reasons(wait: Wait, exits: Exits, values: Mapping[str, float], progress: float) -> str:
    """Such as "Speed > 2.5 (now 1.4), exit time 0.9 (now 0.35)"."""
    if wait.is_never:
        return pgettext_iface("never")
    parts = [_unmet(it, exits.parameters.get(it.parameter), values.get(it.parameter, 0.0)) for it in wait.unmet]
    if wait.is_early:
        parts.append(pgettext_iface("exit time {:.3g} (now {:.2f})").format(wait.transition.exit_time, progress))
    if wait.is_locked_out:
        parts.append(pgettext_iface("the cross-fade's end"))
    return ", ".join(parts) or pgettext_iface("nothing")


def _unmet(condition: Condition, parameter: Parameter | None, value: float) -> str:
    if parameter is None:
        return pgettext_iface("a missing parameter")
    if parameter.kind in (ParameterKind.TRIGGER, ParameterKind.BOOL):
        return pgettext_iface("not {}").format(parameter.name) if value else parameter.name
    test = f"{parameter.name} {_SIGNS[condition.comparison.name]} {condition.value:g}"
    return pgettext_iface("{} (now {:.3g})").format(test, value)


def _condition(condition: Any) -> str:
    name, kind = condition.parameter.name or "?", condition.parameter.kind
    if kind == "TRIGGER" or (kind == "BOOL" and condition.truth == "TRUE"):
        return name
    if kind == "BOOL":
        return pgettext_iface("not {}").format(name)
    return f"{name} {_SIGNS[condition.comparison]} {typed(condition.value):g}"
