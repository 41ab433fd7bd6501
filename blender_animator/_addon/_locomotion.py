"""Locomotion."""

import bpy
from bpy.props import PointerProperty

from ..editor import _locomotion_readout as readout
from ..operators import _locomotion as operators
from ..operators import _locomotion_lists as list_operators
from ..operators._locomotion_curve import BLENDER_ANIMATOR_OT_edit_distance_curve, close_curve
from ..operators._locomotion_drive import BLENDER_ANIMATOR_OT_drive, hide_keys
from ..panels import _locomotion as panels
from ..panels import _locomotion_lists as lists
from ..scene import _locomotion_settings as settings
from ._feature import Feature

_SETTINGS = PointerProperty(  # type: ignore[func-returns-value]
    type=settings.LocomotionSettings,
    name="Locomotion",
    description="How this character walks, runs and stops",
    override={"LIBRARY_OVERRIDABLE"},
)

FEATURE = Feature(
    classes=(
        *settings.CLASSES,
        *operators.CLASSES,
        *list_operators.CLASSES,
        BLENDER_ANIMATOR_OT_drive,
        BLENDER_ANIMATOR_OT_edit_distance_curve,
        *lists.CLASSES,
        *panels.CLASSES,
    ),
    services=((readout.start, readout.stop), (lambda: None, hide_keys), (lambda: None, close_curve)),
    properties=((bpy.types.Object, "blender_animator_locomotion", _SETTINGS),),
)
