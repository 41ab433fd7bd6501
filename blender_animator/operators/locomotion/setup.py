"""Setting locomotion up, and the runs that need no keys."""

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...model.errors import Report
from ...model.locomotion import LocomotionSet
from ...pipeline.locomotion import add_matching_state, fit_speeds, set_up_foot_ik, set_up_locomotion
from ...preview.locomotion.run import Steering, start_run
from ...scene.properties.locomotion.conversion import write_locomotion
from ...scene.properties.locomotion.settings import is_set_up, locomotion_settings
from ...scene.properties.rigs import find_rig
from ...scene.read.world import in_scene
from ...scene.translations import OUR_SENSE, pgettext_tip
from ..reporting import Outcome, run_job


class LocomotionOperator(bpy.types.Operator):
    needs_set_up = True
    edits = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_rig(context)
        if rig is None:
            cls.poll_message_set(pgettext_tip("Select an armature or one of its meshes"))
        elif cls.edits and not rig.is_editable:
            cls.poll_message_set(pgettext_tip("The rig is linked. Make a library override first"))
        elif cls.needs_set_up and not is_set_up(rig):
            cls.poll_message_set(pgettext_tip("Press Set Up Locomotion first"))
        else:
            return True
        return False


class BLENDER_ANIMATOR_OT_set_up_locomotion(LocomotionOperator):
    bl_idname = "blender_animator.set_up_locomotion"
    bl_label = "Set Up Locomotion"
    bl_description = (
        "Find the hips and feet, sort the actions into databases, fill the chooser table and fit the speeds. "
        "Bones that you chose, the schema and the distance curves are kept"
    )
    bl_options = {"UNDO"}
    needs_set_up = False

    empty: BoolProperty(
        name="Empty", description="Start from the defaults, with no database", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def description(cls, _context: Context, properties: bpy.types.OperatorProperties) -> str:
        text = "Start from the defaults, and choose the bones and fill the databases yourself"
        return pgettext_tip(text if properties.empty else cls.bl_description)

    def invoke(self, context: Context, event: bpy.types.Event) -> Outcome:
        if not locomotion_settings(find_rig(context)).databases:
            return self.execute(context)
        message = "This replaces the databases, the chooser table and the speeds."
        return context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Set Up Again")

    def execute(self, context: Context) -> Outcome:
        rig = find_rig(context)
        if self.empty:
            return run_job(self, lambda _report: write_locomotion(rig, LocomotionSet()))
        return run_job(self, lambda report: set_up_locomotion(rig, report))


class BLENDER_ANIMATOR_OT_set_up_foot_ik(LocomotionOperator):
    bl_idname = "blender_animator.set_up_foot_ik"
    bl_label = "Set Up Foot IK"
    bl_description = "Add foot lock, ground IK, footsteps and look-at to the graph as it is, without motion matching"
    bl_options = {"UNDO"}
    needs_set_up = False

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: set_up_foot_ik(find_rig(context), report))


class BLENDER_ANIMATOR_OT_fit_speeds(LocomotionOperator):
    bl_idname = "blender_animator.fit_speeds"
    bl_label = "Fit to Clips"
    bl_description = "Set the speeds, acceleration and size to what the takes show, so that the feet slide least"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: fit_speeds(find_rig(context), report))


class BLENDER_ANIMATOR_OT_add_matching_state(LocomotionOperator):
    bl_idname = "blender_animator.add_matching_state"
    bl_label = "Add Matching State"
    bl_description = "Start the graph in a motion-matching state, so that transitions can lead to attacks and the like"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: add_matching_state(find_rig(context), report))


class BLENDER_ANIMATOR_OT_follow_curve(LocomotionOperator):
    bl_idname = "blender_animator.follow_curve"
    bl_label = "Follow Curve"
    bl_description = (
        "Walk the character along a curve: the chosen one, or else the selected one or the scene's only one"
    )
    edits = False

    def execute(self, context: Context) -> Outcome:
        def job(report: Report) -> None:
            rig = find_rig(context)
            settings = locomotion_settings(rig).preview
            curves = [obj for obj in context.scene.objects if obj.type == "CURVE" and obj.visible_get()]
            curves = [obj for obj in curves if obj.select_get()] or curves
            if not in_scene(settings.curve) and len(curves) == 1 and rig.is_editable:
                settings.curve = curves[0]
            start_run(rig, Steering.CURVE, report)

        return run_job(self, job)


class BLENDER_ANIMATOR_OT_wander(LocomotionOperator):
    bl_idname = "blender_animator.wander"
    bl_label = "Wander"
    bl_translation_context = OUR_SENSE
    bl_description = "Let the character stroll about. For a crowd, raise Instances in the Preview panel"
    edits = False

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: start_run(find_rig(context), Steering.WANDER, report))


CLASSES = (
    BLENDER_ANIMATOR_OT_set_up_locomotion,
    BLENDER_ANIMATOR_OT_set_up_foot_ik,
    BLENDER_ANIMATOR_OT_fit_speeds,
    BLENDER_ANIMATOR_OT_add_matching_state,
    BLENDER_ANIMATOR_OT_follow_curve,
    BLENDER_ANIMATOR_OT_wander,
)
