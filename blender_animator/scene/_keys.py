"""From model-space matrices to parent-local keys, also where bones shrink to nothing."""

import numpy as np

from ..model import _quaternions as quaternions
from ..model._arrays import Bools, Floats, Ints
from ..model._pose import Pose
from ..model._skeleton import Skeleton

_SHRUNK = 1e-3  # of the rest volume
_NOTHING = 1e-5  # of the rest scale: below this, single precision leaves only noise to divide by
_WILD = 50  # a local transform that magnifies this much loses precision, and bursts when blended


def local_keys(skeleton: Skeleton, model: Floats) -> Pose:
    """`model` has shape (frames, bones, 4, 4)."""
    local = skeleton.to_local(model)
    shrunk = _shrunk(skeleton, model)
    for bone in _below(skeleton, shrunk):
        parent = int(skeleton.parents[bone])
        local[shrunk[:, parent], bone] = _under_shrunk(skeleton, model, bone, parent, shrunk[:, parent])
    pose = Pose.from_matrices(local)
    # A bone scaled to nothing has no rotation of its own, and would spin as it shrinks.
    for bone in np.flatnonzero(shrunk.any(axis=0)).tolist():
        gone = ~pose.stretch[:, bone].any(axis=(1, 2))
        if gone.any() and not gone.all():
            pose.rotation[gone, bone] = pose.rotation[_nearest(~gone), bone][gone]
    return Pose(pose.translation, quaternions.continuous(pose.rotation), pose.stretch)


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
