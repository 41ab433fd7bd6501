"""A character as Blender objects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Matrix

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import Report
from ...model.mesh import Material, Mesh
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from .. import marks
from ..properties.export import set_clip_order
from ..properties.rigs import actions_of
from ..rate import scene_rate
from ..versions import assign_action
from .action import build_action
from .armature import bones_for, build_armature
from .material import build_material
from .mesh import build_mesh, skinned
from .state import new_object


def build_character(
    character: Character, report: Report, fold_pivots: bool = False, weld: bool = True
) -> bpy.types.Object:
    """Returns the armature, playing its first clip, or the root of a static model. The graph is not built."""
    character = replace(character, meshes=tuple(mesh for mesh in character.meshes if len(mesh.triangles)))
    materials = _materials(character, report)
    if character.meshes and not character.clips and not any(mesh.skinned for mesh in character.meshes):
        return _build_static(character, materials, weld)

    skeleton = character.skeleton
    character = replace(character, meshes=tuple(skinned(mesh, skeleton) for mesh in character.meshes))
    rig = build_armature(character, fold_pivots)
    groups = {index: bone.name for index, bone in enumerate(bones_for(rig, skeleton)) if bone}
    for parts in _by_name(character.meshes):
        build_mesh(parts, materials, rig, weld, groups)

    actions = build_actions(rig, skeleton, character.clips, np.eye(4), report)
    set_clip_order(rig, actions)
    append_clips(rig, actions)
    return rig


def build_actions(
    rig: bpy.types.Object, skeleton: Skeleton, clips: Sequence[Clip], to_model: Floats | None, report: Report
) -> list[bpy.types.Action]:
    adopt_rate([clip.rate for clip in clips])
    actions = []
    for done, clip in enumerate(clips):
        if len(clips) > 1:
            report.progress(done / len(clips), clip.name)
        actions.append(build_action(rig, skeleton, clip, to_model, report))
    return actions


def adopt_rate(wanted: Sequence[float]) -> None:
    """Give a scene with no animation yet the commonest rate, so that keys land on whole frames."""
    rates = Counter(rate for rate in wanted if 10 <= rate <= 1000)
    if rates and not bpy.data.actions and (rate := rates.most_common(1)[0][0]) != scene_rate():
        render = bpy.context.scene.render
        render.fps, render.fps_base = round(rate), round(rate) / rate


def append_clips(rig: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> None:
    """List the actions after the rig's other clips, and play the first."""
    if not actions:
        return
    set_clip_order(rig, [*(action for action in actions_of(rig, left_out=True) if action not in actions), *actions])
    data = rig.animation_data
    if data and data.use_tweak_mode:
        return
    if data and data.action and data.action.users == 1 and not data.action.library:
        data.action.use_fake_user = True  # or Blender would drop it on saving
    assign_action(rig, actions[0])
    if len(bpy.data.actions) == len(actions):
        scene = bpy.context.scene
        scene.frame_start, scene.frame_end = (round(frame) for frame in actions[0].frame_range[:])


def _materials(character: Character, report: Report) -> dict[str, bpy.types.Material]:
    """One for each name that a mesh uses, plain where the character doesn't describe it."""
    described = {material.name: material for material in reversed(character.materials)}
    names = dict.fromkeys(mesh.material for mesh in character.meshes if mesh.material)
    return {name: build_material(described.get(name, Material(name)), report) for name in names}


def _by_name(meshes: Iterable[Mesh]) -> list[list[Mesh]]:
    """Files split an object into one record a material."""
    objects = defaultdict(list)
    for mesh in meshes:
        objects[mesh.name].append(mesh)
    return list(objects.values())


def _build_static(character: Character, materials: Mapping[str, bpy.types.Material], weld: bool) -> bpy.types.Object:
    """An object for each bone: the bone's mesh where that has its name, or else an empty."""
    skeleton = character.skeleton
    root = new_object(character.name, None)
    marks.keep_name(root, character.name)
    root[marks.VERSION_KEY] = marks.VERSION
    held = defaultdict(list)
    for mesh in character.meshes:
        held[mesh.bone].append(mesh)
    for parts in _by_name(held[-1]):
        build_mesh(parts, materials, root, weld)

    nodes: list[bpy.types.Object] = []
    local = skeleton.to_local(skeleton.bind)
    for index, (name, above) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
        parent = nodes[above] if above >= 0 else root
        if own := [mesh for mesh in held[index] if mesh.name == name]:
            node = build_mesh(own, materials, parent, weld)
        else:
            node = new_object(name, None, parent)
            node.empty_display_size = 0.1 / max(float(np.abs(skeleton.bind[index, :3, :3]).max()), 1e-6)
            marks.keep_name(node, name)
        node[marks.FILE_ORDER] = index
        stretch = Pose.from_matrices(local[index]).stretch
        sheared = np.abs(stretch - np.diag(np.diag(stretch))).max() > 1e-6 * np.abs(stretch).max()
        setattr(node, "matrix_parent_inverse" if sheared else "matrix_basis", Matrix(local[index].tolist()))
        for parts in _by_name(mesh for mesh in held[index] if mesh.name != name):
            build_mesh(parts, materials, node, weld)
        nodes.append(node)
    return root
