"""What a state plays: an action, and the events on its timeline."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..model.graph import Event
from ..scene.properties.rigs import clip_name
from .event_functions import is_function, search_functions
from .lookup import states_of
from .session import on_edit


def marker_events(action: bpy.types.Action) -> list[Event]:
    """The action's pose markers that are named like Script::Method, in time order."""
    markers = [marker for marker in action.pose_markers if is_function(marker.name)]
    if not markers:
        return []
    first, last = action.frame_range[:]
    markers.sort(key=lambda marker: marker.frame)
    return [Event((marker.frame - first) / ((last - first) or 1), marker.name.strip()) for marker in markers]


def _frame_range(event: Any) -> tuple[float, float]:
    clips = (clip for state in states_of(event.id_data) for clip in state.clips())
    action = next((clip.action for clip in clips if event in clip.events.values()), None)
    first, last = action.frame_range[:] if action else (0, 1)
    return first, max(last, first + 1)


def _frame(event: "AnimatorEvent") -> float:
    first, last = _frame_range(event)
    return first + event.time * (last - first)


def _set_frame(event: "AnimatorEvent", frame: float) -> None:
    first, last = _frame_range(event)
    event.time = min(max((frame - first) / (last - first), 0), 1)


class AnimatorEvent(bpy.types.PropertyGroup):
    time: FloatProperty(
        name="Time",
        description="When it fires: 0 is the start of the clip, 1 the end",
        soft_min=0,
        soft_max=1,
        precision=3,
        subtype="FACTOR",
        options=set(),
    )
    function: StringProperty(
        name="Function",
        description="What the game calls, as Script::Method. Type it, or pick one that is known",
        search=search_functions,
        search_options={"SUGGESTION"},
    )
    frame: FloatProperty(
        name="Frame",
        description="The action's frame at which it fires",
        step=100,
        precision=1,
        options=set(),
        get=_frame,
        set=_set_frame,
    )


def _action_chosen(clip: Any) -> None:
    clip.missing = ""
    for state in states_of(clip.id_data):
        if state.clip == clip and clip.action and not state.label:
            state.rename_uniquely(clip_name(clip.action))


class AnimatorClip(bpy.types.PropertyGroup):
    action: PointerProperty(
        type=bpy.types.Action, name="Action", description="The action to play", update=on_edit(_action_chosen)
    )
    missing: StringProperty(description="The clip that an imported graph named, when no action had that name")
    events: CollectionProperty(type=AnimatorEvent, description="Events that fire in this state alone")
    use_markers: BoolProperty(
        name="Pose Markers",
        description="Also fire the action's pose markers that are named like Script::Method",
        default=True,
        options=set(),
    )
    position: FloatVectorProperty(
        name="Position",
        description="The parameter values at which a blend tree plays this action alone",
        size=2,
        options=set(),
    )
