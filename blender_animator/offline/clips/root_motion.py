"""Root motion extraction."""

from dataclasses import replace

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats
from ...model.clip import Clip
from ...model.clip_table import skin_matrices
from ...model.ground import turned
from ...model.pose import Pose
from ...model.skeleton import Skeleton

_STILL = 1e-4  # of the skeleton's size
_SWAY = 0.15  # of the skeleton's size: hips stray no further from a straight, even walk
_FOLLOW = 0.08  # of the skeleton's size: how near the hips a bent path stays
_GROUND = 0.02  # of the skeleton's size
_TURN = np.radians(30)  # hips that end up turned by less are only swaying, unless the clip is a cycle
_SMOOTHING_SECONDS = (1.0, 0.7, 0.5, 0.35)  # from a slow stride down to a sprint's step


def extract_root_motion(skeleton: Skeleton, clip: Clip) -> Floats:
    """x and y in metres and heading in radians about Z, from the first frame, shape (frames, 3).

    A root bone on the ground gives its own motion. Hips give their motion without its sway.
    """
    skin = skin_matrices(skeleton, clip.keys)
    model = skin @ skeleton.bind
    joints = skeleton.bind[:, :3, 3]
    size = max(float(np.linalg.norm(np.ptp(joints, axis=0))), float(np.abs(joints[:, 2]).max()), 1e-6)
    # Hips at the origin, with the legs hanging below, are not on the ground.
    on_ground = (np.abs(joints[:, 2]) < _GROUND * size) & (joints[:, 2].min() > -_SWAY * size)
    bone = _carrier(skeleton, model, on_ground, size)
    if bone is None:
        return np.zeros((clip.frames, 3))
    place = model[:, bone, :2, 3]
    turn = skin[:, bone, :3, :3] @ np.linalg.pinv(skin[0, bone, :3, :3])
    turn /= np.maximum(np.linalg.norm(turn, axis=1, keepdims=True), 1e-12)
    heading = _heading(turn)
    if not (on_ground[bone] and np.abs(turn[:, 2, 2] - 1).max() < 1e-3):
        travels = np.linalg.norm(place - place[0], axis=1).max() > _SWAY * size
        place = _without_sway(place, clip.rate, size)
        heading = _without_twist(heading, clip.rate, travels, travels and _is_cycle(clip, bone))
    elif np.ptp(place, axis=0).max() <= _STILL * size and _is_spin(heading):
        heading = np.zeros(clip.frames)
    # The heading turns about the carrier's first place, which needn't be the origin.
    cos, sin = np.cos(heading), np.sin(heading)
    x, y = place[0]
    return np.column_stack([place - np.column_stack([cos * x - sin * y, sin * x + cos * y]), heading])


def without_root_motion(skeleton: Skeleton, clip: Clip, travel: Floats) -> Clip:
    """The clip as seen from something that moves by `travel` (frames, 3). Height is kept."""
    roots = np.flatnonzero(skeleton.parents < 0)
    back = quaternions.from_rotation_vector(travel[:, None, 2:] * np.array([0.0, 0.0, -1.0]))
    translation, rotation = clip.keys.translation.copy(), clip.keys.rotation.copy()
    translation[:, roots] = quaternions.rotate(back, translation[:, roots] - travel[:, None] * (1, 1, 0))
    rotation[:, roots] = quaternions.multiply(back, rotation[:, roots])
    return replace(clip, keys=Pose(translation, rotation, clip.keys.stretch))


def with_root_motion(skeleton: Skeleton, clip: Clip, travel: Floats) -> Clip:
    """Undoes `without_root_motion`."""
    return without_root_motion(skeleton, clip, -turned(travel, -travel[:, 2]))


def in_place(skeleton: Skeleton, clip: Clip) -> Clip:
    return without_root_motion(skeleton, clip, extract_root_motion(skeleton, clip))


def _carrier(skeleton: Skeleton, model: Floats, on_ground: Bools, size: float) -> int | None:
    """The highest bone that moves and has most of the skeleton below it, else the largest such branch."""
    shifts = np.ptp(model[:, :, :2, 3], axis=0).max(axis=-1) > _STILL * size
    turns = on_ground & (np.ptp(model[:, :, :3, :3], axis=0).max(axis=(1, 2)) > _STILL)
    branch = np.ones(len(skeleton), int)
    for bone in np.flatnonzero(skeleton.parents >= 0)[::-1]:
        branch[skeleton.parents[bone]] += branch[bone]
    # A waving arm moves too, but it carries too little to be the body.
    carries = (shifts | turns) & (3 * branch >= branch.max())
    return int(np.argmax(branch * carries)) if carries.any() else None


def _heading(turn: Floats) -> Floats:
    """The unwrapped twist about Z of rotations (frames, 3, 3). Upside down there is none, so a roll is bridged."""
    upright = turn[:, 2, 2] > -0.5  # the first frame always is
    twist = np.arctan2(turn[:, 1, 0] - turn[:, 0, 1], turn[:, 0, 0] + turn[:, 1, 1])
    return np.interp(np.arange(len(turn)), np.flatnonzero(upright), np.unwrap(twist[upright]))


def _without_sway(place: Floats, rate: float, size: float) -> Floats:
    """An even line from the first frame to the last. Where the hips stray by more than sway, the smoothest bend."""
    path, allowed = np.linspace(place[0], place[-1], len(place)), _SWAY * size
    for seconds in _SMOOTHING_SECONDS:
        if np.linalg.norm(place - path, axis=1).max() <= allowed:
            break
        path, allowed = _smoothed(place, seconds * rate), _FOLLOW * size
    return path


def _without_twist(heading: Floats, rate: float, travels: bool, is_cycle: bool) -> Floats:
    if is_cycle and abs(heading[-1]) > 1e-3:  # walking a curve: the next lap must start turned
        return np.linspace(0, heading[-1], len(heading))
    if abs(heading[-1]) <= _TURN or (not travels and _is_spin(heading)):
        return np.zeros(len(heading))
    return _smoothed(heading[:, None], _SMOOTHING_SECONDS[1] * rate)[:, 0]


def _is_spin(heading: Floats) -> bool:
    """Whole turns that end facing as they began, like a spin attack's, are the move itself."""
    return bool(abs(heading[-1]) > np.pi and np.cos(heading[-1]) > np.cos(_TURN))


def _is_cycle(clip: Clip, carrier: int) -> bool:
    """Whether other bones move, and all end as they began."""
    rotations = np.delete(clip.keys.rotation, carrier, axis=1)
    moved = np.abs(quaternions.dot(rotations, rotations[0])) < 1 - 1e-5
    return bool(moved.any() and not moved[-1].any())


def _smoothed(values: Floats, frames: float) -> Floats:
    """Columns averaged over `frames` either way, with both ends kept where they are."""
    reach = min(max(round(frames), 1), len(values) - 1)
    window = np.hanning(2 * reach + 1)
    padded = np.pad(values, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])
