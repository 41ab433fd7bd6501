"""Feet, footsteps and look-at as saved properties. Their names are those of the model's fields."""

from math import pi

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ....model.ik_settings import LONGEST_SECONDS, IKSettings
from ..bone_links import names_a_bone
from ..saved import SAVED


class LocomotionIK(bpy.types.PropertyGroup):
    ground: BoolProperty(
        name="Meet Ground",
        description="Fit the feet and hips to the slopes and steps of the collision objects, or of the game's ground",
        default=IKSettings.ground,
        **SAVED,
    )
    height_seconds: FloatProperty(
        name="Smoothing",
        description="Time for the body to follow nine tenths of a step in the ground",
        default=IKSettings.height_seconds,
        min=0.0,
        max=LONGEST_SECONDS,
        soft_max=1.0,
        step=1,
        unit="TIME_ABSOLUTE",
        **SAVED,
    )
    lock_all_states: BoolProperty(
        name="Lock in All States",
        description="Keep planted feet still in clip and blend-tree states too, not only in matched ones",
        **SAVED,
    )
    footstep_event: StringProperty(
        name="Footstep",
        description='The event to fire when a foot comes down, with the text "left" or "right". Empty fires none',
        **SAVED,
    )
    head: StringProperty(
        name="Head", description="The bone that looks. Leave it empty to have it guessed", update=names_a_bone, **SAVED
    )
    chest: StringProperty(
        name="Chest",
        description="The bone that turns with the head. Leave it empty to have it guessed",
        update=names_a_bone,
        **SAVED,
    )
    chest_share: FloatProperty(
        name="Chest Share",
        description="How much of a look's turn the chest makes",
        default=IKSettings.chest_share,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **SAVED,
    )
    look_limit: FloatProperty(
        name="Look Limit",
        description="How far the character looks to either side",
        default=IKSettings.look_limit,
        min=0.0,
        max=pi,
        step=100,
        precision=0,
        subtype="ANGLE",
        **SAVED,
    )
    look_seconds: FloatProperty(
        name="Look Time",
        description="Time to finish nine tenths of a look's turn",
        default=IKSettings.look_seconds,
        min=0.0,
        soft_max=2.0,
        step=1,
        unit="TIME_ABSOLUTE",
        **SAVED,
    )
