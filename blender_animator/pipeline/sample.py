"""Puts the sample into the scene."""

from dataclasses import replace
from typing import cast

import bpy

from ..model.errors import Report
from ..model.ik_settings import IKSettings
from ..nodes.build import build_tree
from ..offline.locomotion.setup import guess_locomotion
from ..sample.character import sample_character
from ..scene.properties.export import settings_of
from ..scene.properties.locomotion.conversion import write_locomotion
from ..scene.properties.rigs import actions_of, clip_name
from ..scene.write.character import build_character
from ..scene.write.state import all_or_nothing, select_only


def add_sample_character(report: Report) -> bpy.types.Object:
    """The armature, selected and active, with its mesh, actions, graph and locomotion."""
    character = sample_character()
    with all_or_nothing():
        rig = build_character(character, report)
        armature = cast(bpy.types.Armature, rig.data)
        _forget_import_marks(armature)
        rig.show_in_front, armature.display_type = False, "STICK"
        actions = {clip_name(action): action for action in actions_of(rig)}
        settings_of(rig).graph = build_tree(character.graph, actions, rig.name)
        # Its graph has footsteps of its own.
        write_locomotion(rig, replace(guess_locomotion(character, Report()), ik=IKSettings()), actions)
        select_only([rig], rig)
    return rig


def _forget_import_marks(armature: bpy.types.Armature) -> None:
    """The sample is an example of a rig made in Blender, and must behave as one when it is edited."""
    for owner in (armature, *armature.bones):
        for key in list(owner.keys()):
            del owner[key]
