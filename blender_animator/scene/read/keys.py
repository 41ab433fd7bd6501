"""Parent-local keys: straight from a plain rig's channels, or from model-space matrices, however they shrink."""

from collections.abc import Sequence

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.errors import Report
from ...model.pose import Pose
from ...model.skeleton import Skeleton, compose, invert
from ...model.steps import Steps
from .action_ranges import ActionRange, rows_of
from .joints import Binding, Joint
from .keyed_motion import LOCATION, ROTATION, SCALE, AnyMotion, KeyedMotion

_SHRUNK = 1e-3  # of the rest volume
_NOTHING = 1e-5  # of the rest scale: below this, single precision leaves only noise to divide by
_WILD = 50  # a local transform that magnifies this much loses precision, and bursts when blended
_SQUARE = 1e-6  # as near as single precision gets, and less than what splitting a matrix overlooks
_BATCH_KEYS = 4096  # enough that numpy's calls are cheap, few enough to stay in the cache


def direct_keys(
    skeleton: Skeleton, binding: Binding, motion: AnyMotion, takes: Sequence[ActionRange]
) -> list[Pose] | None:
    """What `local_keys` gives, without posing the whole rig. None unless the rig is plain and no bone shrinks away."""
    if not isinstance(motion, KeyedMotion):
        return None
    shape = len(motion.rig), len(skeleton)
    pose = Pose(np.empty((*shape, 3)), np.empty((*shape, 4)), np.zeros((*shape, 3, 3)))
    scales, volumes = np.einsum("...ii->...i", pose.stretch), np.empty(shape[::-1])
    own, locations, turns = _own_channels(skeleton, binding, motion)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if (basis := own[joint]) is not None:
            pose.translation[:, joint] = (locations[joint, :, :3] @ basis[LOCATION] + locations[joint, :, 3:]).T
            np.matmul(basis[ROTATION].T, turns[joint], out=pose.rotation[:, joint])
            scales[:, joint], volumes[joint] = basis[SCALE].T, volumes[parent] * basis[SCALE].prod(axis=0)
        else:
            model = binding.track(motion, joint)
            volumes[joint] = _volumes(model) / _volumes(skeleton.bind[joint])
            local = model if parent < 0 else compose(invert(binding.track(motion, parent)), model)
            _put(pose, (slice(None), joint), local)
        if not (volumes[joint] >= _SHRUNK).all():
            return None
    starts = [rows.start for rows in rows_of(takes)]
    pose.rotation[starts] = quaternions.canonical(pose.rotation[starts])
    for rows in rows_of(takes):
        pose.rotation[rows] = quaternions.continuous(pose.rotation[rows])
    return [pose[rows] for rows in rows_of(takes)]


def _own_channels(
    skeleton: Skeleton, binding: Binding, motion: KeyedMotion
) -> tuple[list[Floats | None], Floats, Floats]:
    """Each joint's bone's basis, and the matrices that make keys of its locations (3, 4) and rotations (4, 4).

    A key is the rest transform times the basis if the joint has its bone's parent and axes, and the scale doesn't
    mirror. For other joints the basis is None.
    """
    places = {Joint(name): bone for bone, name in enumerate(binding.rest.bones)}
    bones = [places.get(joint) for joint in binding.joints]
    at_rest = np.array([binding.rest.bones.get(joint.bone or "", np.eye(4)) for joint in binding.joints])
    to_joint = invert(binding.bind) @ binding.rest.rig @ at_rest
    size = to_joint[:, :1, :1]
    same_axes = (np.abs(to_joint[:, :3] - size * np.eye(3, 4)) < _SQUARE * size).all(axis=(1, 2))
    rigid = (np.abs(skeleton.rest.stretch - np.eye(3)) < _SQUARE).all(axis=(1, 2))

    own: list[Floats | None] = [None] * len(skeleton)
    for joint in np.flatnonzero(same_axes & rigid & (skeleton.parents >= 0)).tolist():
        bone, above = bones[joint], bones[skeleton.parents[joint]]
        if bone is not None and motion.parents[bone] == above and motion.bases[bone, SCALE].min() > 0:
            own[joint] = motion.bases[bone]
    to_joint[:, :3, :3] *= binding.scale
    locations = (skeleton.to_local(skeleton.bind) @ to_joint)[:, :3]
    return own, locations, quaternions.multiply(skeleton.rest.rotation[:, None], np.eye(4))


def local_keys(skeleton: Skeleton, model: Floats, takes: Sequence[ActionRange], report: Report) -> Steps[list[Pose]]:
    """The keys of each take. `model` holds them end to end, shape (frames, bones, 4, 4)."""
    shape, step = model.shape[:2], max(_BATCH_KEYS // len(skeleton), 1)
    pose = Pose(np.empty((*shape, 3)), np.empty((*shape, 4)), np.empty((*shape, 3, 3)))
    shrunk = np.empty(shape, bool)
    for start in range(0, len(model), step):
        report.progress(start / len(model), "Making keys")
        yield
        rows = slice(start, start + step)
        _put(pose, rows, skeleton.to_local(model[rows]))
        shrunk[rows] = _shrunk(skeleton, model[rows])
    for rows in rows_of(takes):
        if shrunk[rows].any():
            _mend(skeleton, model[rows], pose[rows], shrunk[rows])
        pose.rotation[rows] = quaternions.continuous(pose.rotation[rows])
    return [pose[rows] for rows in rows_of(takes)]


def _put(pose: Pose, where: slice | tuple[Bools | slice, int], local: Floats) -> None:
    part = Pose.from_matrices(local)
    pose.translation[where], pose.rotation[where], pose.stretch[where] = part.translation, part.rotation, part.stretch


def _mend(skeleton: Skeleton, model: Floats, pose: Pose, shrunk: Bools) -> None:
    """Correct one take's keys, in place, where bones have shrunk away."""
    for bone in _below(skeleton, shrunk):
        parent = int(skeleton.parents[bone])
        _put(pose, (shrunk[:, parent], bone), _under_shrunk(skeleton, model, bone, parent, shrunk[:, parent]))
    # A bone scaled to nothing has no rotation of its own, and would spin as it shrinks.
    for bone in np.flatnonzero(shrunk.any(axis=0)).tolist():
        gone = ~pose.stretch[:, bone].any(axis=(1, 2))
        if gone.any() and not gone.all():
            pose.rotation[gone, bone] = pose.rotation[_nearest(~gone), bone][gone]


def able_parents(skeleton: Skeleton, model: Floats) -> Ints:
    """The skeleton's parents, except that a bone that stays while its parent vanishes moves up to one that doesn't."""
    parents, shrunk = skeleton.parents.copy(), _shrunk(skeleton, model)
    for bone in _below(skeleton, shrunk):
        while (parent := parents[bone]) >= 0 and not _can_carry(skeleton, model, bone, parent, shrunk[:, parent]):
            parents[bone] = parents[parent]
    return parents


def _volumes(matrices: Floats) -> Floats:
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices[..., :3, :3], (-2, -1), (0, 1))
    return np.abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def _shrunk(skeleton: Skeleton, model: Floats) -> Bools:
    return _volumes(model) < _SHRUNK * _volumes(skeleton.bind)


def _below(skeleton: Skeleton, shrunk: Bools) -> list[int]:
    return np.flatnonzero((skeleton.parents >= 0) & shrunk.any(axis=0)[skeleton.parents]).tolist()


def _nearest(good: Bools) -> Ints:
    """For each frame, the last good one up to it, or else the first."""
    return np.maximum.accumulate(np.where(good, np.arange(len(good)), good.argmax()))


def _under_shrunk(skeleton: Skeleton, model: Floats, bone: int, parent: int, frames: Bools) -> Floats:
    """The local matrices in `frames`. What the parent's collapse leaves open is kept from a neighbouring frame."""
    if frames.all():
        held = np.tile(skeleton.inverse_bind[parent] @ skeleton.bind[bone], (len(frames), 1, 1))
    else:
        sound = _nearest(~frames)[frames]
        held = np.linalg.solve(model[sound, parent], model[sound, bone])
    above = model[frames, parent]
    left, values, right = np.linalg.svd(above[:, :3, :3])
    left_over = values > _NOTHING * np.cbrt(_volumes(skeleton.bind[parent]))
    inverse = right.swapaxes(1, 2) * np.divide(1, values, out=np.zeros_like(values), where=left_over)[:, None]
    missing = (model[frames, bone] - above @ held)[:, :3]
    noise = 1e-6 * np.abs(skeleton.bind[bone, :3]).max(axis=0)
    missing[(np.abs(missing) <= noise).all(axis=(1, 2))] = 0
    held[:, :3] += inverse @ left.swapaxes(1, 2) @ missing
    return held


def _can_carry(skeleton: Skeleton, model: Floats, bone: int, parent: int, frames: Bools) -> bool:
    if not frames.any():
        return True
    local = _under_shrunk(skeleton, model, bone, parent, frames)
    size = max(float(np.linalg.norm(np.ptp(skeleton.bind[:, :3, 3], axis=0))), 1e-3)
    units = np.array([size, size, size, 1.0])
    # As skin matrices these are free of the bind scales, and `units` makes them free of the character's size.
    error = (model[frames, parent] @ local - model[frames, bone]) @ skeleton.inverse_bind[bone] * units / size
    gain = (skeleton.bind[parent] @ local @ skeleton.inverse_bind[bone])[:, :3] * units / size
    reach = 1 + np.abs(skeleton.bind[bone, :3, 3]).max() / size
    return bool(np.abs(error).max() < 3 * _NOTHING * reach and np.abs(gain).max() < _WILD * reach)
