"""Short descriptions of what a graph holds."""

from typing import Any

from ..nodes.compile import typed
from ..nodes.lookup import ANY, MEMBERS, STATE, state_by_id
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


def _condition(condition: Any) -> str:
    name, kind = condition.parameter.name or "?", condition.parameter.kind
    if kind == "TRIGGER" or (kind == "BOOL" and condition.truth == "TRUE"):
        return name
    if kind == "BOOL":
        return pgettext_iface("not {}").format(name)
    return f"{name} {_SIGNS[condition.comparison]} {typed(condition.value):g}"
