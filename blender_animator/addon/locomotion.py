"""Locomotion."""

import bpy
from bpy.props import PointerProperty

from ..editor.locomotion import readout
from ..operators.locomotion import lists as list_operators
from ..operators.locomotion import setup as operators
from ..operators.locomotion.curve import BLENDER_ANIMATOR_OT_edit_distance_curve
from ..operators.locomotion.drive import BLENDER_ANIMATOR_OT_drive, Modals
from ..operators.locomotion.feel import BLENDER_ANIMATOR_OT_set_feel
from ..panels.locomotion import lists
from ..panels.locomotion import settings as panels
from ..scene.properties.locomotion import settings
from .registration import Registration

_SETTINGS = PointerProperty(  # type: ignore[func-returns-value]
    type=settings.LocomotionSettings,
    name="Locomotion",
    description="How this character walks, runs and stops",
    override={"LIBRARY_OVERRIDABLE"},
)

REGISTRATION = Registration(
    classes=(
        *settings.CLASSES,
        *operators.CLASSES,
        *list_operators.CLASSES,
        BLENDER_ANIMATOR_OT_set_feel,
        BLENDER_ANIMATOR_OT_drive,
        BLENDER_ANIMATOR_OT_edit_distance_curve,
        *lists.CLASSES,
        *panels.CLASSES,
    ),
    sessions=(Modals,),
    services=(readout.start,),
    properties=((bpy.types.Object, "blender_animator_locomotion", _SETTINGS),),
)
