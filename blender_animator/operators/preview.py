"""Bake, Preview and the transport."""

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Region

from ..model.errors import Report
from ..preview import playback as previews
from ..preview.playback import previewed_model
from ..preview.readout import texture_size
from ..preview.settings import preview_settings
from ..preview.viewport import instance_at
from ..scene.rate import scene_rate
from ..scene.translations import OUR_SENSE, pgettext_tip
from .reporting import Outcome, run_job


class _NeedsModel(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select a rig, one of its meshes, or a static model"))
        return previewed_model(context) is not None


class _NeedsPreview(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Press Preview first"))
        return previews.playback_of(previewed_model(context)) is not None


class BLENDER_ANIMATOR_OT_bake(_NeedsModel):
    bl_idname = "blender_animator.bake"
    bl_label = "Bake"
    bl_description = (
        "Bake the actions into the transform texture and show the result. "
        "Edits of actions and of the graph are picked up by themselves; bake again after editing meshes or materials"
    )

    def execute(self, context: Context) -> Outcome:
        def job(report: Report) -> None:
            character = previews.bake(previewed_model(context), report).character
            report.note(f"{character.name}: {texture_size(character)}")

        return run_job(self, job)


class BLENDER_ANIMATOR_OT_preview(_NeedsModel):
    bl_idname = "blender_animator.preview"
    bl_label = "Preview"
    bl_description = "Play the graph beside the rig in the 3D viewport, as a game would. Bakes first if needed"

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: previews.start(previewed_model(context), report))


class BLENDER_ANIMATOR_OT_pause_preview(_NeedsPreview):
    bl_idname = "blender_animator.pause_preview"
    bl_label = "Pause"
    bl_description = "Hold the preview where it is"

    def execute(self, context: Context) -> Outcome:
        previews.playback_of(previewed_model(context)).playing = False
        previews.redraw()
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_step_preview(_NeedsPreview):
    bl_idname = "blender_animator.step_preview"
    bl_label = "Step"
    bl_translation_context = OUR_SENSE
    bl_description = "Pause, and advance by one frame: the scene's, or the game's when playing as the classic engine"

    def execute(self, context: Context) -> Outcome:
        model = previewed_model(context)
        rate = previews.playback_of(model).spec.classic_fps or scene_rate()
        return run_job(self, lambda _report: previews.step(model, 1 / rate))


class BLENDER_ANIMATOR_OT_reset_preview(_NeedsPreview):
    bl_idname = "blender_animator.reset_preview"
    bl_label = "Reset"
    bl_description = "Put every character back at its start, with the graph's starting parameters"

    def execute(self, context: Context) -> Outcome:
        previews.redraw()
        return run_job(self, lambda _report: previews.playback_of(previewed_model(context)).reset())


class BLENDER_ANIMATOR_OT_stop_preview(_NeedsPreview):
    bl_idname = "blender_animator.stop_preview"
    bl_label = "Stop"
    bl_description = "Close this model's preview and free its GPU memory"

    def execute(self, context: Context) -> Outcome:
        previews.stop(previewed_model(context))
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_stop_all_previews(bpy.types.Operator):
    bl_idname = "blender_animator.stop_all_previews"
    bl_label = "Stop All Previews"
    bl_description = "Close the preview of every model"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> Outcome:
        previews.stop_all()
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_fire_trigger(bpy.types.Operator):
    bl_idname = "blender_animator.fire_trigger"
    bl_label = "Set Trigger"
    bl_description = "Set this trigger in the preview. It stays set until a transition uses it"
    bl_options = {"INTERNAL"}

    rig: StringProperty(options={"HIDDEN"})
    parameter: StringProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        playback = previews.playback_of(context.scene.objects.get(self.rig))
        return run_job(self, lambda _report: playback.set_parameter(self.parameter)) if playback else {"CANCELLED"}


class BLENDER_ANIMATOR_OT_preview_state(_NeedsPreview):
    bl_idname = "blender_animator.preview_state"
    bl_label = "Preview State"
    bl_description = "Play this in the preview"
    bl_options = {"INTERNAL"}

    state: StringProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        previews.redraw()
        return run_job(self, lambda _report: previews.playback_of(previewed_model(context)).choose(self.state))


class BLENDER_ANIMATOR_OT_vary_parameter(_NeedsModel):
    bl_idname = "blender_animator.vary_parameter"
    bl_label = "Vary Parameter"
    bl_description = "Choose whether it differs from one character to the next"
    bl_options = {"INTERNAL", "UNDO"}

    parameter: StringProperty(description="Its id", options={"HIDDEN"})
    varies: BoolProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        rows = preview_settings(previewed_model(context)).varied
        row = rows.get(self.parameter) or rows.add()
        row.name, row.varies = self.parameter, self.varies
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_pick_instance(_NeedsPreview):
    bl_idname = "blender_animator.pick_instance"
    bl_label = "Pick Character"
    bl_description = "Click a character in the viewport to watch it"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Outcome:
        context.window.cursor_modal_set("EYEDROPPER")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.value != "PRESS" or event.type not in {"LEFTMOUSE", "RIGHTMOUSE", "ESC"}:
            return {"PASS_THROUGH"}
        context.window.cursor_modal_restore()
        model, region = previewed_model(context), _view_under(context, event)
        playback = previews.playback_of(model)
        if event.type != "LEFTMOUSE" or not playback or not region:
            return {"CANCELLED"}
        instance = instance_at(playback, region, event.mouse_x - region.x, event.mouse_y - region.y)
        if instance is not None:
            preview_settings(model).watched = instance
        return {"FINISHED"}


def _view_under(context: Context, event: Event) -> Region | None:
    regions = (region for area in context.screen.areas if area.type == "VIEW_3D" for region in area.regions)
    for region in regions:
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
            return region
    return None


CLASSES = (
    BLENDER_ANIMATOR_OT_bake,
    BLENDER_ANIMATOR_OT_preview,
    BLENDER_ANIMATOR_OT_pause_preview,
    BLENDER_ANIMATOR_OT_step_preview,
    BLENDER_ANIMATOR_OT_reset_preview,
    BLENDER_ANIMATOR_OT_stop_preview,
    BLENDER_ANIMATOR_OT_stop_all_previews,
    BLENDER_ANIMATOR_OT_fire_trigger,
    BLENDER_ANIMATOR_OT_preview_state,
    BLENDER_ANIMATOR_OT_vary_parameter,
    BLENDER_ANIMATOR_OT_pick_instance,
)
