"""A clip as a Blender action."""

from collections.abc import Iterable, Mapping
from dataclasses import fields

import bpy
import numpy as np
from mathutils import Matrix

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import Report
from ...model.names import listed
from ...model.pose import Pose
from ...model.skeleton import Skeleton, invert
from .. import marks
from ..properties.units import model_scale
from ..rate import scene_rate
from .armature import bones_for, nearest_ancestor, rest_matrices
from .keys import write_keys
from .shear import add_helpers, helpers_of, split_shear
from .state import blender_name, data_of, editing_bones

FIRST_FRAME = 1
_SHEAR = 1e-5  # less than this, as a share of the scale, is rounding in the file


def build_action(
    rig: bpy.types.Object, skeleton: Skeleton, clip: Clip, to_model: Floats | None = None, report: Report | None = None
) -> bpy.types.Action:
    """An action that deforms the rig as `clip` does `skeleton`. It has a fake user and is not assigned.

    Bones pair up by name, and either side may have more. `to_model` (4, 4) takes the armature's space to the
    skeleton's, and is the space that the rig exports to unless given.
    """
    if to_model is None:
        to_model = np.diag([*[model_scale(rig)] * 3, 1]) @ np.array(rig.matrix_world, float)
    names, bases = _bases(rig, skeleton, clip, to_model)
    report = report or Report()
    pose, shear = _unsheared(bases)
    sheared = {names[column]: shear[column] for column in np.flatnonzero(shear > _SHEAR)}
    edits = disconnect_sliding(rig, names, bases, report), _help_sheared(rig, sheared, clip.name, report)
    if any(edits):  # Edit mode rounds every bone's matrix anew
        names, bases = _bases(rig, skeleton, clip, to_model)
        pose, _ = _unsheared(bases)
    if len(names) < len(data_of(rig).bones):
        names, pose = _with_helpers(rig, names, pose, bases, sheared)
    return action_of_bases(rig, clip.name, clip.rate, names, pose)


def action_of_bases(rig: bpy.types.Object, name: str, rate: float, names: list[str], pose: Pose) -> bpy.types.Action:
    """Keys the named bones' channels. `pose` is unsheared, shape (frames, bones)."""
    action = bpy.data.actions.new(blender_name(name, "Clip"))
    action.use_fake_user = True
    marks.keep_name(action, name)
    action[marks.RATE] = float(rate)
    step = scene_rate() / rate
    frames = FIRST_FRAME + np.arange(pose.shape[0], dtype=float) * (1.0 if abs(step - 1) < 1e-6 else step)
    write_keys(action, rig, frames, names, pose)
    return action


def disconnect_sliding(rig: bpy.types.Object, names: list[str], bases: Floats, report: Report) -> bool:
    """Blender ignores a connected bone's location, and its FBX importer connects hips that stand above a root."""
    connected = [bone for bone in data_of(rig).bones if bone.use_connect]
    if not connected:
        return False
    reach = dict(zip(names, np.abs(bases[..., :3, 3]).max(axis=(0, 2)).tolist(), strict=True))
    sliding = [b.name for b in connected if reach.get(b.name, 0) > 1e-3 * b.parent.length]
    if sliding and not _editable(rig):
        report.warn(
            f"{listed(sliding)} can't leave their parents as the clip asks. Disconnect them in the linked file."
        )
    elif sliding:
        with editing_bones(rig) as editable:
            for name in sliding:
                editable[name].use_connect = False
        report.note(f"Disconnected from their parents, so that they can follow the clip: {listed(sliding)}.")
    return bool(sliding)


def _editable(rig: bpy.types.Object) -> bool:
    return not (rig.data.library or rig.data.override_library)


def _help_sheared(rig: bpy.types.Object, sheared: Mapping[str, float], clip: str, report: Report) -> bool:
    """Only a rig that we built gets new helpers. Returns whether it did."""
    lacking = [name for name in sheared if not helpers_of(data_of(rig).bones[name])]
    if lacking and marks.has(rig.data, marks.VERSION_KEY) and _editable(rig):
        add_helpers(rig, lacking)
        return True
    if visible := [name for name in lacking if sheared[name] > 1e-3]:
        report.warn(f"'{clip}' shears {listed(visible)}, which the bones of '{rig.name}' can't show. They only scale.")
    return False


def _with_helpers(
    rig: bpy.types.Object, names: list[str], pose: Pose, bases: Floats, sheared: Iterable[str]
) -> tuple[list[str], Pose]:
    """The bones and their shear helpers, and the pose to key on each."""
    helpers = [bone.name for bone in data_of(rig).bones if marks.has(bone, marks.HELPER)]
    if not helpers:
        return names, pose
    names, parts = names + helpers, (pose, Pose.identity(len(bases), len(helpers)))
    pose = Pose(*(np.concatenate([getattr(part, field.name) for part in parts], axis=1) for field in fields(Pose)))
    for name in sheared:
        bone = data_of(rig).bones[name]
        if above := helpers_of(bone):
            keys = split_shear(bone, bases[:, names.index(name)])
            for place, part in zip(map(names.index, [*above, name]), keys, strict=True):
                for field in fields(Pose):
                    getattr(pose, field.name)[:, place] = getattr(part, field.name)
    return names, pose


def _bases(rig: bpy.types.Object, skeleton: Skeleton, clip: Clip, to_model: Floats) -> tuple[list[str], Floats]:
    """The bones to key, and their `matrix_basis`, shape (frames, bones, 4, 4)."""
    bones = {index: bone for index, bone in enumerate(bones_for(rig, skeleton)) if bone}
    places = {bone.name: index for index, bone in bones.items()}
    indices = np.array(list(bones), int)
    parents = np.array([nearest_ancestor(bone, places) for bone in bones.values()], int)
    rows = {name: row for row, name in enumerate(data_of(rig).bones.keys())}
    rest = to_model @ _squared_rest(rig)[[rows[name] for name in places]]

    # Index -1, for no parent, reaches the identity at the end.
    bind = np.concatenate([skeleton.bind, np.eye(4)[None]])
    inverse_rest, inverse_bind = invert(np.array([rest, bind[indices]]))
    left, right = inverse_rest @ bind[parents], inverse_bind @ rest
    reparented = parents != skeleton.parents[indices]
    unusual = [column for column, bone in enumerate(bones.values()) if not _inherits_plainly(bone)]
    local = _matrices_by_bone(clip.keys)
    if not (reparented.any() or unusual):
        return list(places), _between(left, local[indices], right)

    model = skeleton.to_model(local.transpose(2, 0, 1, 3))
    model = np.concatenate([model, np.broadcast_to(np.eye(4), (clip.frames, 1, 4, 4))], axis=1)
    relative = local[indices]
    relative[reparented] = (invert(model[:, parents[reparented]]) @ model[:, indices[reparented]]).transpose(1, 2, 0, 3)
    bases = _between(left, relative, right)
    for column in unusual:
        pair = [indices[column], parents[column]]
        moved = invert(to_model) @ model[:, pair] @ invert(bind[pair]) @ to_model
        bases[:, column] = _unusual_basis(bones[pair[0]], moved[:, 0], moved[:, 1])
    return list(places), bases


def _matrices_by_bone(keys: Pose) -> Floats:
    """Shape (bones, 4, frames, 4): each bone's matrices side by side, so that one product serves all its frames."""
    frames, bones = keys.shape
    matrices = np.zeros((bones, 4, frames, 4))
    elements, stretch = matrices.transpose(1, 3, 2, 0), np.ascontiguousarray(keys.stretch.transpose(2, 3, 0, 1))
    elements[:3, :3] = np.einsum("ijfb,jkfb->ikfb", quaternions.matrix_elements(keys.rotation), stretch)
    elements[:3, 3], elements[3, 3] = keys.translation.transpose(2, 0, 1), 1
    return matrices


def _between(left: Floats, middle: Floats, right: Floats) -> Floats:
    """`left @ middle @ right`, shape (frames, bones, 4, 4). `middle` is by bone, and the others have no frames."""
    bones, _, frames, _ = middle.shape
    wide = left @ middle.reshape(bones, 4, 4 * frames)
    return (wide.reshape(bones, 4 * frames, 4) @ right).reshape(middle.shape).transpose(2, 0, 1, 3)


def _squared_rest(rig: bpy.types.Object) -> Floats:
    """Blender's axes are askew by 1e-5 in a bone that points against its parent, as legs do. That is no shear.

    A bone with helpers can follow even that, and keeps its matrix as it is.
    """
    rest = rest_matrices(rig)
    helped = [child.name for bone in data_of(rig).bones if marks.has(bone, marks.HELPER) for child in bone.children]
    plain = ~np.isin(data_of(rig).bones.keys(), helped) if helped else slice(None)
    axes = rest[plain, :3, :3]
    rest[plain, :3, :3] = axes @ (1.5 * np.eye(3) - 0.5 * axes.transpose(0, 2, 1) @ axes)
    return rest


def _inherits_plainly(bone: bpy.types.Bone) -> bool:
    return bone.use_local_location and (not bone.parent or (bone.use_inherit_rotation and bone.inherit_scale == "FULL"))


def _unusual_basis(bone: bpy.types.Bone, moved: Floats, parent_moved: Floats) -> Floats:
    """Let Blender undo its inheritance. Both motions are from rest, in the armature's space, shape (frames, 4, 4)."""
    rest, parent_rest = bone.matrix_local, bone.parent.matrix_local if bone.parent else Matrix()
    return np.array(
        [
            bone.convert_local_to_pose(
                Matrix(own) @ rest,
                rest,
                parent_matrix=Matrix(above) @ parent_rest,
                parent_matrix_local=parent_rest,
                invert=True,
            )
            for own, above in zip(moved.tolist(), parent_moved.tolist(), strict=True)
        ]
    )


def _unsheared(bases: Floats) -> tuple[Pose, Floats]:
    """The nearest poses that Blender's channels hold, and each bone's worst shear as a share of its scale."""
    pose = Pose.from_matrices(bases)
    scale = np.einsum("...ii->...i", pose.stretch)
    if np.count_nonzero(pose.stretch != 0) == np.count_nonzero(scale) == scale.size:
        return pose, np.zeros(bases.shape[1])
    diagonal = Pose.scaled(pose.translation, pose.rotation, scale)
    error = np.abs(pose.stretch - diagonal.stretch).max(axis=(-2, -1))
    shear = (error / np.maximum(np.abs(scale).max(axis=-1), 1e-30)).max(axis=0)
    return _steady_while_collapsed(diagonal), shear


def _steady_while_collapsed(pose: Pose) -> Pose:
    """A bone scaled to nothing has no rotation of its own. Give it its neighbour's, or it would spin as it shrinks."""
    collapsed = ~pose.stretch.any(axis=(-2, -1))
    if not collapsed.any():
        return pose
    frames = np.arange(len(collapsed))[:, None]
    shown = np.maximum.accumulate(np.where(collapsed, collapsed.argmin(axis=0), frames), axis=0)
    rotation = np.take_along_axis(pose.rotation, shown[..., None], axis=0)
    return Pose(pose.translation, quaternions.normalized(rotation), pose.stretch)
