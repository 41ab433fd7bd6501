"""A rig's root motion settings."""

import numpy as np
from bpy.types import Action, Object

from ...model.errors import Report
from ...model.root_options import RootOptions
from ...model.skeleton import Skeleton
from ...offline.clips.root_bone import find_root_bone
from .. import marks
from ..columns import matrices
from ..properties.export import clip_settings, settings_of


def root_options(rig: Object, action: Action) -> RootOptions:
    name = settings_of(rig).root_bone
    bone = marks.engine_name(rig.pose.bones[name].bone) if rig.pose and name in rig.pose.bones else ""
    if (clip := clip_settings(rig, action)) is None:
        return RootOptions(bone=bone)
    parts = clip.extract_travel, clip.extract_height, clip.extract_turning
    return RootOptions(*parts, bone, clip.follow_body, clip.in_place, clip.recentre, clip.face_forward)


def root_bone_of(rig: Object) -> str:
    """The bone that was chosen, or else the one that is found; empty where the rig has none."""
    bones, name = rig.data.bones, settings_of(rig).root_bone  # type: ignore[union-attr]
    names = bones.keys()
    places = {name: place for place, name in enumerate(names)}
    parents = np.array([places[bone.parent.name] if bone.parent else -1 for bone in bones], int)
    bind = np.array(rig.matrix_world) @ matrices(bones, "matrix_local")
    found = find_root_bone(Skeleton(tuple(names), parents, bind), name)
    return "" if found is None else str(names[found])


def needed_root(rig: Object, report: Report) -> str:
    """The root bone where root motion needs it. It is then exported even if it deforms nothing, as in Rigify."""
    settings = settings_of(rig)
    if rig.type != "ARMATURE" or not (settings.root_bone or getattr(settings.graph, "root_motion", False)):
        return ""
    if settings.root_bone and settings.root_bone not in rig.pose.bones:
        report.warn(f"'{rig.name}' no longer has its Root Bone, '{settings.root_bone}'. Choose it again, or clear it.")
    return root_bone_of(rig)
