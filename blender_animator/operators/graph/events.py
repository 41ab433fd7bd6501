"""Operators for events, on a state or as an action's pose markers."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from ...nodes.event_functions import is_function, search_functions
from ...scene.translations import pgettext_tip
from ..reporting import Outcome
from .base import redrawn
from .states import StateOperator

_MARKER_BYTES = 63


class _AsksForFunction:
    function: StringProperty(
        name="Function",
        description="What the game calls, as Script::Method. Type it, or pick one that is known",
        search=search_functions,
        search_options={"SUGGESTION"},
    )

    def draw_function(self, layout: bpy.types.UILayout) -> None:
        row = layout.row()
        row.activate_init = True  # which does nothing in a split layout
        row.prop(self, "function", text="", icon="VIEWZOOM", placeholder="Script::Method")


def _add_marker(operator: Any, action: bpy.types.Action | None, frame: float) -> bool:
    function = operator.function.strip()
    if not action or not action.is_editable:
        refusal = "A pose marker needs an action of this file. Choose one, or keep the event on the state"
    elif not is_function(function):
        refusal = "Name the function like Script::Method. Other pose markers are not events"
    elif len(function.encode()) > _MARKER_BYTES:
        refusal = "That name is too long for a pose marker. Keep the event on the state instead"
    else:
        action.pose_markers.new(function).frame = round(frame)
        return True
    operator.report({"ERROR"}, refusal)
    return False


class BLENDER_ANIMATOR_OT_add_event(_AsksForFunction, StateOperator):
    """Have the game call a function each time playback passes a frame"""

    bl_idname = "blender_animator.add_event"
    bl_label = "Add Event"

    clip: IntProperty(description="Which of the state's clips", options={"HIDDEN", "SKIP_SAVE"})
    frame: FloatProperty(name="Frame", description="When it fires", step=100, precision=1, options={"SKIP_SAVE"})
    number: FloatProperty(
        name="Number", description="A number that the game gets with the event", options={"SKIP_SAVE"}
    )
    text: StringProperty(name="Text", description="A text that the game gets with the event", options={"SKIP_SAVE"})
    as_marker: BoolProperty(
        name="As Pose Marker", description="Put it on the action, so that it fires in every state that plays it"
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        action = self.state(context).clips()[self.clip].action
        if action and not self.properties.is_property_set("frame"):
            self.frame = min(max(context.scene.frame_current, action.frame_range[0]), action.frame_range[1])
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def draw(self, _context: bpy.types.Context) -> None:
        self.draw_function(self.layout)
        self.layout.prop(self, "frame")
        self.layout.prop(self, "as_marker")
        row = self.layout.row(align=True)
        row.enabled = not self.as_marker  # which holds only a name
        row.prop(self, "number")
        row.prop(self, "text", text="", placeholder="Text")

    def execute(self, context: bpy.types.Context) -> Outcome:
        clip = self.state(context).clips()[self.clip]
        if not self.as_marker:
            event = clip.events.add()
            event.function, event.frame = self.function.strip(), self.frame
            event.number, event.text = self.number, self.text
        elif _add_marker(self, clip.action, self.frame):
            clip.use_markers = True
        else:
            return {"CANCELLED"}
        return redrawn(context)


class BLENDER_ANIMATOR_OT_remove_event(StateOperator):
    """Remove this event"""

    bl_idname = "blender_animator.remove_event"
    bl_label = "Remove Event"

    clip: IntProperty(description="Which of the state's clips")
    index: IntProperty(description="Its place among the clip's events or the action's pose markers")
    is_marker: BoolProperty(description="It is a pose marker")

    def execute(self, context: bpy.types.Context) -> Outcome:
        clip = self.state(context).clips()[self.clip]
        if self.is_marker:
            clip.action.pose_markers.remove(clip.action.pose_markers[self.index])
        else:
            clip.events.remove(self.index)
        return redrawn(context)


def _posed_action(context: bpy.types.Context) -> bpy.types.Action | None:
    data = context.object.animation_data if context.object else None
    return data.action if data else None


class BLENDER_ANIMATOR_OT_mark_event(_AsksForFunction, bpy.types.Operator):
    """Add a pose marker at the current frame that makes the game call a function"""

    bl_idname = "blender_animator.mark_event"
    bl_label = "Add Animator Event"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select a rig that has an active action"))
        return _posed_action(context) is not None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def draw(self, _context: bpy.types.Context) -> None:
        self.draw_function(self.layout)

    def execute(self, context: bpy.types.Context) -> Outcome:
        frame = context.object.animation_data.nla_tweak_strip_time_to_scene(context.scene.frame_current, invert=True)
        if not _add_marker(self, _posed_action(context), frame):
            return {"CANCELLED"}
        if isinstance(context.space_data, bpy.types.SpaceDopeSheetEditor):
            context.space_data.show_pose_markers = True
        return redrawn(context)


CLASSES = (BLENDER_ANIMATOR_OT_add_event, BLENDER_ANIMATOR_OT_remove_event, BLENDER_ANIMATOR_OT_mark_event)
