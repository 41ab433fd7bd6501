"""Crowd to Scene."""

from bpy.types import Context

from ..model.steps import finish
from ..pipeline.crowd.job import crowd_steps
from ..preview.playback import previewed_model
from ..scene.translations import pgettext_tip
from .reporting import Outcome, run_job
from .stepping import SteppedJob, SteppedOperator


class BLENDER_ANIMATOR_OT_crowd_to_scene(SteppedOperator):
    bl_idname = "blender_animator.crowd_to_scene"
    bl_label = "Crowd to Scene"
    bl_description = (
        "Run the preview's crowd over the frame range, and keep it as an object that renders and plays without the "
        "add-on. It replaces this model's earlier one"
    )
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select a rig, one of its meshes, or a static model"))
        return previewed_model(context) is not None

    def execute(self, context: Context) -> Outcome:
        model = previewed_model(context)
        if not self.shows_progress(context):
            return run_job(self, lambda report: finish(crowd_steps(model, report)))
        return self.start(context, SteppedJob("Baking the crowd", lambda report: crowd_steps(model, report)))
