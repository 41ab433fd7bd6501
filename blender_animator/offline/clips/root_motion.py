"""Root motion extraction.

A path has a row for each frame: x and y in metres, the heading in radians about Z, and the height in metres.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.clip_table import skin_matrices
from ...model.ground import heading_of, turned
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from .root_bone import branch_sizes, find_root_bone, on_ground, size_of

_NOISE = 1e-6  # what single precision leaves of no motion at all
_STILL = 1e-4  # of the skeleton's size
_SWAY = 0.15  # of the skeleton's size: hips stray no further from a straight, even walk
_FOLLOW = 0.08  # of the skeleton's size: how near the hips a bent path stays
_TURN = np.radians(30)  # hips that end up turned by less are only swaying, unless the clip is a cycle
_ASKEW = np.radians(20)  # hips that are off their way by less are only swaying
_SMOOTHING_SECONDS = (1.0, 0.7, 0.5, 0.35)  # from a slow stride down to a sprint's step


def extract_root_motion(skeleton: Skeleton, clip: Clip) -> Floats:
    """The path that moves an instance, from the first frame, shape (frames, 4).

    A root bone gives its own motion, even none. Without one, the hips give their motion without its sway.
    """
    if clip.root.in_place:
        return np.zeros((clip.frames, 4))
    take = _Take(skeleton, clip)
    return take.path(take.body if take.root is None else take.root, keep_spins=take.root is None)


def leaves_its_root(skeleton: Skeleton, clip: Clip) -> bool:
    """Whether the body walks off while the root bone, which the travel is taken from, stays behind."""
    if clip.root.in_place or not clip.root.travel:
        return False
    return _Take(skeleton, replace(clip, keys=clip.keys[[0, -1]])).is_left_behind()


def placement(skeleton: Skeleton, clip: Clip) -> Floats:
    """The path that Recentre, Face Forward and In Place take out of an action for good, shape (frames, 4)."""
    options, take = clip.root, _Take(skeleton, clip)
    start, path = take.start(), np.zeros((clip.frames, 4))
    if options.in_place:
        moved = _Take(skeleton, without_root_motion(skeleton, clip, start + path)) if start.any() else take
        path = moved.path(moved.leader(from_rest=False), keep_spins=True)
    return start + turned(path, start[2])


def placed(skeleton: Skeleton, clip: Clip) -> Clip:
    """An action's clip, as its options put it."""
    return without_root_motion(skeleton, clip, placement(skeleton, clip)) if clip.root.moves_keys else clip


def in_place(skeleton: Skeleton, clip: Clip) -> Clip:
    return placed(skeleton, replace(clip, root=replace(clip.root, in_place=True)))


def without_root_motion(skeleton: Skeleton, clip: Clip, path: Floats) -> Clip:
    """The clip as seen from something that follows `path`."""
    roots = np.flatnonzero(skeleton.parents < 0)
    back = quaternions.from_rotation_vector(path[:, None, 2:3] * np.array([0.0, 0.0, -1.0]))
    translation, rotation = clip.keys.translation.copy(), clip.keys.rotation.copy()
    translation[:, roots] = quaternions.rotate(back, translation[:, roots] - path[:, None, [0, 1, 3]])
    rotation[:, roots] = quaternions.multiply(back, rotation[:, roots])
    return replace(clip, keys=Pose(translation, rotation, clip.keys.stretch))


def with_root_motion(skeleton: Skeleton, clip: Clip, path: Floats) -> Clip:
    """Undoes `without_root_motion`."""
    return without_root_motion(skeleton, clip, -turned(path, -path[:, 2]))


class _Take:
    """A clip in model space, and the bones that may carry it."""

    def __init__(self, skeleton: Skeleton, clip: Clip) -> None:
        self._skeleton, self._clip, self._size = skeleton, clip, size_of(skeleton)
        self._skin = skin_matrices(skeleton, clip.keys)
        self._model = self._skin @ skeleton.bind
        self.root = None if clip.root.from_body else find_root_bone(skeleton, clip.root.bone)

    @cached_property
    def body(self) -> int | None:
        """The highest bone that moves and has most of the skeleton below it, else the largest such branch."""
        branch, grounded = branch_sizes(self._skeleton), on_ground(self._skeleton)
        shifts = np.ptp(self._model[:, :, :3, 3], axis=0)[:, : 3 if self._clip.root.height else 2].max(axis=-1)
        turns = grounded & (np.ptp(self._model[:, :, :3, :3], axis=0).max(axis=(1, 2)) > _STILL)
        # A waving arm moves too, but it carries too little to be the body.
        carries = ((shifts > _STILL * self._size) | turns) & (3 * branch >= branch.max())
        root = find_root_bone(self._skeleton, self._clip.root.bone)
        if root is not None and 2 * branch[root] > branch.max():
            carries &= branch < branch[root]
        return int(np.argmax(branch * carries)) if carries.any() else None

    def leader(self, from_rest: bool) -> int | None:
        """The root bone, unless the body has left it standing: its distance is measured from rest or from frame 0."""
        if self.root is None:
            return self.body
        skin = self._skin[:, self.root]
        if np.abs(skin - (np.eye(4) if from_rest else skin[0])).max() > _STILL * self._size or self.body is None:
            return self.root
        place = self._model[:, self.body, :2, 3]
        away = place - (self._skeleton.bind[self.body, :2, 3] if from_rest else place[0])
        return self.body if np.linalg.norm(away, axis=1).max() > _SWAY * self._size else self.root

    def is_left_behind(self) -> bool:
        if self.root is None or (bone := self.leader(from_rest=False)) == self.root:
            return False
        return bool(np.linalg.norm(self._model[-1, bone, :2, 3] - self._model[0, bone, :2, 3]) > self._size / 2)

    def path(self, bone: int | None, keep_spins: bool) -> Floats:
        """What the clip's options extract of a bone's motion."""
        clip, size = self._clip, self._size
        if bone is None:
            return np.zeros((clip.frames, 4))
        place, height = self._model[:, bone, :2, 3], self._model[:, bone, 2, 3]
        turn = _unscaled(self._skin[:, bone, :3, :3] @ np.linalg.pinv(self._skin[0, bone, :3, :3]))
        heading = _heading(turn)
        if not self._is_exact(bone, turn):
            travels = np.linalg.norm(place - place[0], axis=1).max() > _SWAY * size
            place = _without_sway(place, clip.rate, size)
            heading = _without_twist(heading, clip.rate, travels, travels and _is_cycle(clip, bone))
            height = self._lowest(bone)  # so that a crouch doesn't sink the instance
        elif keep_spins and np.ptp(place, axis=0).max() <= _STILL * size and _is_spin(heading):
            heading = np.zeros(clip.frames)
        heading = heading * clip.root.turning
        # The heading turns about the bone's first place, which needn't be the origin.
        travel = (place - turned(place[0], heading)) * clip.root.travel
        path = np.column_stack([travel, heading, (height - height[0]) * clip.root.height])
        return np.where(np.abs(path).max(axis=0) > _NOISE * np.array([size, size, 1, size]), path, 0.0)

    def start(self) -> Floats:
        """How far the first frame is from resting at the origin, as far as the options ask, shape (4,)."""
        options = self._clip.root
        if not (options.recentre or options.face_forward):
            return np.zeros(4)
        bone = self.leader(from_rest=True)
        bone = int(branch_sizes(self._skeleton).argmax()) if bone is None else bone
        turn, place = _unscaled(self._skin[:, bone, :3, :3]), self._model[:, bone, :2, 3]
        heading = _twist(turn[0])
        far = np.flatnonzero(np.linalg.norm(place - place[0], axis=1) > 2 * _SWAY * self._size)
        if len(far) and not self._is_exact(bone, turn):
            # Hips swing with each step. Going about forward, back or sideways tells the facing better.
            askew = (heading_of(place[far[0]] - place[0]) - heading + np.pi / 4) % (np.pi / 2) - np.pi / 4
            heading += askew * (abs(askew) < _ASKEW)
        heading *= options.face_forward
        home = self._skeleton.bind[bone, :2, 3] if options.recentre else place[0]
        return np.array([*(place[0] - turned(home, heading)), heading, 0])

    def _is_exact(self, bone: int, turn: Floats) -> bool:
        """Whether the bone has no sway: it is the root, or slides level over the ground."""
        return bone == self.root or bool(on_ground(self._skeleton)[bone] and np.abs(turn[:, 2, 2] - 1).max() < 1e-3)

    def _lowest(self, bone: int) -> Floats:
        """The height of the lowest joint that `bone` carries."""
        carried = np.arange(len(self._skeleton)) == bone
        for child, parent in enumerate(self._skeleton.parents.tolist()):
            carried[child] |= parent >= 0 and carried[parent]
        return self._model[:, carried, 2, 3].min(axis=1)


def _unscaled(linear: Floats) -> Floats:
    return linear / np.maximum(np.linalg.norm(linear, axis=1, keepdims=True), 1e-12)


def _twist(turn: Floats) -> Floats:
    return np.arctan2(turn[..., 1, 0] - turn[..., 0, 1], turn[..., 0, 0] + turn[..., 1, 1])


def _heading(turn: Floats) -> Floats:
    """The unwrapped twist about Z of rotations (frames, 3, 3). Upside down there is none, so a roll is bridged."""
    upright = turn[:, 2, 2] > -0.5
    upright[0] = True  # even where the bone starts scaled to nothing
    return np.interp(np.arange(len(turn)), np.flatnonzero(upright), np.unwrap(_twist(turn[upright])))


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
