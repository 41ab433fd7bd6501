"""A clip's way over the ground, apart from what the body does on the spot."""

from dataclasses import replace

import numpy as np

from . import _quaternions as quaternions
from ._arrays import Floats
from ._bake import skin_matrices
from ._clip import Clip
from ._pose import Pose
from ._skeleton import Skeleton

_STILL = 1e-4  # of the skeleton's size
_SWAY = 0.15  # of the skeleton's size: hips stray no further from a straight, even walk
_GROUND = 0.02  # of the skeleton's size
_TURN = np.radians(20)  # hips that end up turned by less are only swaying
_STRIDE_SECONDS = 1.0


def travel_of(skeleton: Skeleton, clip: Clip) -> Floats:
    """x and y in metres and heading in radians about Z, from the first frame, shape (frames, 3).

    A root bone on the ground gives its own motion. Hips give their motion without its sway.
    """
    skin = skin_matrices(skeleton, clip.keys)
    model = skin @ skeleton.bind
    size = max(float(np.linalg.norm(np.ptp(skeleton.bind[:, :3, 3], axis=0))), 1e-6)
    bone = _carrier(skeleton, model, size)
    if bone is None:
        return np.zeros((clip.frames, 3))
    place = model[:, bone, :3, 3]
    turn = skin[:, bone, :3, :3] @ np.linalg.pinv(skin[0, bone, :3, :3])
    heading = np.unwrap(np.arctan2(turn[:, 1, 0] - turn[:, 0, 1], turn[:, 0, 0] + turn[:, 1, 1]))
    upright = np.abs(turn[:, 2, 2] - 1).max() < 1e-3
    path = np.column_stack([place[:, :2], heading])
    if not (upright and abs(skeleton.bind[bone, 2, 3]) < _GROUND * size):
        path = _without_sway(path, clip.rate, size)
    # The heading turns about the carrier's first place, which needn't be the origin.
    cos, sin = np.cos(path[:, 2]), np.sin(path[:, 2])
    x, y = path[0, :2]
    return path - np.column_stack([cos * x - sin * y, sin * x + cos * y, np.zeros(len(path))])


def without_travel(skeleton: Skeleton, clip: Clip, travel: Floats) -> Clip:
    """The clip as seen from something that moves by `travel` (frames, 3). Height is kept."""
    roots = np.flatnonzero(skeleton.parents < 0)
    back = quaternions.from_rotation_vector(travel[:, None, 2:] * np.array([0.0, 0.0, -1.0]))
    translation, rotation = clip.keys.translation.copy(), clip.keys.rotation.copy()
    translation[:, roots] = quaternions.rotate(back, translation[:, roots] - travel[:, None] * (1, 1, 0))
    rotation[:, roots] = quaternions.multiply(back, rotation[:, roots])
    return replace(clip, keys=Pose(translation, rotation, clip.keys.stretch))


def in_place(skeleton: Skeleton, clip: Clip) -> Clip:
    return without_travel(skeleton, clip, travel_of(skeleton, clip))


def _carrier(skeleton: Skeleton, model: Floats, size: float) -> int | None:
    """The highest bone that moves and has most of the skeleton below it, else the largest such branch."""
    shifts = np.ptp(model[:, :, :2, 3], axis=0).max(axis=-1) > _STILL * size
    on_ground = np.abs(skeleton.bind[:, 2, 3]) < _GROUND * size
    turns = on_ground & (np.ptp(model[:, :, :3, :3], axis=0).max(axis=(1, 2)) > _STILL)
    branch = np.ones(len(skeleton), int)
    for bone in np.flatnonzero(skeleton.parents >= 0)[::-1]:
        branch[skeleton.parents[bone]] += branch[bone]
    # A waving arm moves too, but it carries too little to be the body.
    carries = (shifts | turns) & (3 * branch >= branch.max())
    return int(np.argmax(branch * carries)) if carries.any() else None


def _without_sway(path: Floats, rate: float, size: float) -> Floats:
    """An even line from the first frame to the last, bent where the hips stray from it by more than sway."""
    line = np.linspace(path[0], path[-1], len(path))
    stray = path - line
    reach = min(max(round(_STRIDE_SECONDS * rate), 1), len(path) - 1)
    window = np.hanning(2 * reach + 1)
    padded = np.pad(stray, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
    bend = np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])
    if np.linalg.norm(stray[:, :2], axis=1).max() > _SWAY * size:
        line[:, :2] += bend[:, :2]
    line[:, 2] = line[:, 2] + bend[:, 2] if abs(path[-1, 2]) > _TURN else 0
    return line
