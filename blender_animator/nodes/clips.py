"""What a state plays: an action, and the events on its timeline."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)

from ..model.graph import SLOWEST_CHILD, Event
from ..scene.properties.rigs import clip_name
from ..scene.translations import OUR_SENSE, pgettext_iface
from .event_functions import is_function, search_functions
from .lookup import states_of
from .parameters import NUMBERS, AnimatorParameterUse, choice_view
from .session import on_edit

TREE_MOTIONS = (
    ("BLEND_1D", "1D Blend Tree", "Mix actions by one parameter, such as walk to run by speed", "IPO_LINEAR", 1),
    ("BLEND_2D", "2D Blend Tree", "Mix actions by two parameters, such as strafing by direction", "MESH_GRID", 2),
)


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
    number: FloatProperty(name="Number", description="A number that the game gets with the event", options=set())
    text: StringProperty(name="Text", description="A text that the game gets with the event")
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


class BlendsChildren:
    """A state, or a row that is a blend tree itself."""

    blend_x: PointerProperty(type=AnimatorParameterUse, description="A blend tree's first parameter")
    blend_y: PointerProperty(type=AnimatorParameterUse, description="A 2D blend tree's second parameter")
    blend_x_choice: choice_view("blend_x", NUMBERS, "Parameter", "The parameter that mixes the actions")
    blend_y_choice: choice_view("blend_y", NUMBERS, "Parameter Y", "The second parameter that mixes the actions")
    mirror: BoolProperty(
        name="Mirror", description="Play it with left and right exchanged", translation_context=OUR_SENSE, options=set()
    )

    def blend_uses(self: Any) -> list[AnimatorParameterUse]:
        """A blend tree's parameters, one for each axis."""
        return [self.blend_x, self.blend_y] if self.motion == "BLEND_2D" else [self.blend_x]

    def blend_title(self) -> str:
        return pgettext_iface("Blend by {}").format(", ".join(use.name or "?" for use in self.blend_uses()))


class AnimatorClip(BlendsChildren, bpy.types.PropertyGroup):
    """Also a row of a blend tree. A group can't hold its own kind, so a state lists the rows of all its trees."""

    uid: StringProperty(description="Set if the row is a nested blend tree", options={"HIDDEN"})
    parent: StringProperty(description="The id of the nested blend tree that the row is in", options={"HIDDEN"})
    motion: EnumProperty(
        name="Motion", description="How it mixes its actions", items=TREE_MOTIONS, default="BLEND_1D", options=set()
    )
    speed: FloatProperty(
        name="Speed", description="How fast it plays in the blend tree", default=1, min=SLOWEST_CHILD, options=set()
    )
    offset: FloatProperty(
        name="Offset",
        description="How far ahead it plays, to line up its footfalls with the others': 0.5 is half of its clip",
        soft_min=0,
        soft_max=1,
        step=1,
        options=set(),
    )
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
