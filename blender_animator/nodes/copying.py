"""Copying one state's or transition's settings to others."""

from collections.abc import Sequence
from typing import Any

from .edits import renumber
from .naming import new_id
from .states import STATE_SETTINGS
from .stored import set_values, values_of
from .transitions import TRANSITION_SETTINGS

_FIELDS = {"SETTINGS": TRANSITION_SETTINGS, "CONDITIONS": ("conditions",), "ALL": (*TRANSITION_SETTINGS, "conditions")}


def copy_transition(source: Any, others: Sequence[Any], part: str) -> None:
    values = values_of(source, _FIELDS[part])
    for other in others:
        set_values(other, values)


def copy_state(source: Any, others: Sequence[Any], part: str) -> None:
    """Its conditions are those of its transitions: each other state gains the ones that it doesn't have yet."""
    settings, leaving = (
        values_of(source, (*STATE_SETTINGS, "speed_parameter")),
        list(map(values_of, source.transitions)),
    )
    last = max((it.rank for other in others for it in other.transitions), default=0) + 1
    for other in others:
        if part != "CONDITIONS":
            set_values(other, settings)
        own = [(it["target"], it["conditions"]) for it in map(values_of, other.transitions)]
        for row in leaving if part != "SETTINGS" else ():
            target = other.uid if row["target"] == source.uid else row["target"]
            if row["target"] != other.uid and (target, row["conditions"]) not in own:
                set_values(
                    other.transitions.add(), row | {"uid": new_id(), "target": target, "rank": last + row["rank"]}
                )
    renumber(source.id_data)
