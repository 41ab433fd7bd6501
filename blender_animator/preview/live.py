"""Properties that stand for the parameters of playing crowds, since Blender's widgets can only edit properties.

They live on the window manager, so they are neither saved nor undone, and hold no value of their own.
"""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ..scene.session import Session
from .player import Playback


@dataclass
class LiveParameters(Session):
    shown: list[tuple[Playback, str]] = field(default_factory=list)  # a parameter's name for each LiveParameter


def _read(item: Any) -> float:
    shown = LiveParameters.current().shown
    if item.place >= len(shown):
        return 0.0
    playback, name = shown[item.place]
    is_known = any(parameter.name == name for parameter in playback.parameters)
    return float(playback.animator.get(name, playback.watched)) if is_known else 0.0


def _write(item: Any, value: float) -> None:
    shown = LiveParameters.current().shown
    if item.place < len(shown):
        playback, name = shown[item.place]
        playback.set_parameter(name, value)


_LIVE: dict[str, Any] = {
    "name": "Value",
    "description": "The parameter's value in the preview. The graph's starting value stays as it is",
    "set": _write,
    "options": set(),
}


class LiveParameter(bpy.types.PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    as_float: FloatProperty(get=_read, step=5, **_LIVE)
    as_int: IntProperty(get=lambda item: round(_read(item)), **_LIVE)
    as_bool: BoolProperty(get=lambda item: bool(_read(item)), **_LIVE)


def show_parameters(playbacks: list[Playback]) -> None:
    shown = LiveParameters.current().shown
    shown[:] = [(playback, parameter.name) for playback in playbacks for parameter in playback.parameters]
    items = _items()
    if not playbacks:
        items.clear()
    while len(items) < len(shown):
        item = items.add()
        item.place = len(items) - 1


def live_parameter(playback: Playback, name: str) -> LiveParameter | None:
    shown = LiveParameters.current().shown
    place = next((place for place, pair in enumerate(shown) if pair == (playback, name)), None)
    return _items()[place] if place is not None and place < len(_items()) else None


def _items() -> Any:
    return bpy.context.window_manager.blender_animator_live  # type: ignore[attr-defined]
