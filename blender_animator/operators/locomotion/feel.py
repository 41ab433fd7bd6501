"""The presets for how a character answers its input."""

from bpy.props import EnumProperty
from bpy.types import Context

from ...model.locomotion import Feel
from ...pipeline.locomotion import set_feel
from ...scene.properties.rigs import find_rig
from ..reporting import Outcome, run_job
from .setup import LocomotionOperator

_FEELS = (
    ("RESPONSIVE", "Responsive", "Reach nine tenths of any speed within a quarter of a second", 0),
    ("REALISTIC", "Realistic", "Start, stop and turn about as people do", 1),
)


class BLENDER_ANIMATOR_OT_set_feel(LocomotionOperator):
    bl_idname = "blender_animator.set_feel"
    bl_label = "Set Feel"
    bl_description = "Set acceleration, braking and turning from a preset"
    bl_options = {"UNDO"}

    feel: EnumProperty(name="Feel", description="How sharply the character answers its input", items=_FEELS)

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: set_feel(find_rig(context), Feel[self.feel], report))
