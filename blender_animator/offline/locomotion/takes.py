"""Prepares a clip for matching: a smooth root on the ground, poses seen from that root, and foot contacts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats
from ...model.clip import Clip
from ...model.curves import CurveValues, resampled
from ...model.errors import AnimatorError
from ...model.ground import extended, turned
from ...model.locomotion import ClipRange
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, invert, lineage
from ...model.vectors import length
from .contacts import contacts_of, ground_velocities, treadmill_of
from .signals import lasting, rolling_minimum, smoothed

# Distances and speeds are an adult's; BipedBones.size scales them.
_PLACE_SMOOTHING = 0.22  # seconds
_HEADING_SMOOTHING = 0.25
_FLOOR_REACH = 0.6  # seconds each way within which some foot is on the ground
_SAME_POSE = 0.005  # metres
_JUMP_HEIGHT = 0.1
_JUMP_SECONDS = 0.25
_MAX_RATE = 60


@dataclass(frozen=True, eq=False)
class PreparedTake:
    """The root faces -Y in its own space. In a loop, the last frame repeats the first."""

    take: ClipRange  # `mirror` says that this is the mirror image
    rate: float
    loop: bool
    in_place: bool  # the clip stays on the spot, and `root` is the travel that its feet imply
    keys: Pose  # (frames, bones) parent-local, with the roots in the ground root's space
    places: Floats  # (frames, bones, 3) in the ground root's space
    root: Floats  # (frames, 3) x, y and unwrapped heading in the clip's space
    contacts: Floats  # (frames, 2) 1 where the toe is planted, 0 where it is free
    airborne: Bools  # (frames,) in a jump, whose height the keys leave to the controller
    curves: CurveValues = field(default_factory=dict, kw_only=True)

    @property
    def frames(self) -> int:
        return len(self.root)

    @property
    def velocity(self) -> Floats:
        """The root's, in its own space: m/s in x and y, and radians a second, shape (frames, 3)."""
        path = extended(self.root, 1, self.loop)
        return turned(path[2:] - path[:-2], -self.root[:, 2]) * (self.rate / 2)

    def velocity_of(self, bones: Sequence[int]) -> Floats:
        """Velocities over the ground, in the root's axes, shape (frames, bones, 3)."""
        return ground_velocities(self.places[:, bones], self.root, self.rate, self.loop)


def common_rate(clips: Sequence[Clip]) -> float:
    """The rate that most frames have, thinned to 60 a second at most."""
    frames: Counter[float] = Counter()
    for clip in clips:
        frames[round(clip.rate, 3)] += clip.frames
    rate = frames.most_common(1)[0][0] if frames else 30.0
    return max(float(rate / np.ceil(rate / _MAX_RATE - 0.01)), 10.0)


def prepare_take(skeleton: Skeleton, body: BipedBones, clip: Clip, take: ClipRange, rate: float) -> PreparedTake:
    """The stretch of `clip` that `take` names, sampled at `rate`. Refuses a trim that leaves nothing."""
    start, end = max(take.start, 0.0), min(take.end, clip.seconds)
    if not start < end:
        raise AnimatorError(
            f"Trimming '{clip.name}' to {take.start:g}-{take.end:g} s leaves nothing of its {clip.seconds:.2f} s. "
            "Widen the range."
        )
    steps = max(round((end - start) * rate), 1)
    # The floor is also judged from what was trimmed off, because a stretch in the air never touches it.
    before, after = (int(min(spare, _FLOOR_REACH) * rate) for spare in (start, clip.seconds - end))
    keys = clip.sample(start + np.arange(-before, steps + 1 + after) * ((end - start) / steps))
    model = skeleton.to_model(keys.matrices().astype(float))
    lowest, kept = model[:, body.toes + body.feet, 2, 3].min(axis=1), slice(before, before + steps + 1)
    keys, model = keys[kept], model[kept]
    across = model[:, body.hips, :3, :3] @ body.left
    path = np.column_stack([model[:, body.hips, :2, 3], np.unwrap(np.arctan2(across[:, 1], across[:, 0]))])
    loop = _loops(model[..., :3, 3], path, body)
    root = _ground_root(path, rate, loop)
    floor = _floor(lowest, rate, loop)
    airborne = lasting(lowest - floor > _JUMP_HEIGHT * body.size, _JUMP_SECONDS * rate * body.size**0.5)
    lift = np.where(airborne, lowest - floor - _JUMP_HEIGHT * body.size, 0)
    model = _seen_from(root, (floor + lift)[kept] - body.sole)[:, None] @ model
    places = model[..., :3, 3]
    treadmill = treadmill_of(root, places[:, body.toes], rate, body) if loop else np.zeros(3)
    root = root + np.arange(len(root))[:, None] / rate * treadmill
    contacts = contacts_of(places[:, body.toes], root, rate, loop, body)
    keys, above = _rebased(skeleton, body, keys, model), lineage(skeleton, body.hips)[:-1]
    places[:, above] = skeleton.bind[above, :3, 3]
    in_place = bool(treadmill.any())
    curves, places = resampled(clip.curves, np.linspace(start, end, steps + 1) * clip.rate), places.astype(np.float32)
    return PreparedTake(take, rate, loop, in_place, keys, places, root, contacts, airborne[kept], curves=curves)


def _loops(places: Floats, path: Floats, body: BipedBones) -> bool:
    """Ends on its first pose, and isn't one move between two rests, such as a turn on the spot."""
    first, last = (turned(places[frame] - path[frame] * (1, 1, 0), -path[frame, 2]) for frame in (0, -1))
    carried = length(places[0] - places[0, body.hips]) < 2 * body.size
    carried &= np.ptp(places, axis=0).max(axis=-1) > 0  # a root left behind on the ground says nothing
    if (length(first - last)[carried] > _SAME_POSE * body.size).any():
        return False
    steps = length(np.diff(places[:, body.feet], axis=0)).sum(axis=1)
    return bool(steps.sum() < 0.1 * body.size or max(steps[0], steps[-1]) > 0.15 * steps.mean())


def _ground_root(path: Floats, rate: float, loop: bool) -> Floats:
    reach = int(3 * _HEADING_SMOOTHING * rate) + 1 if loop else 0
    longer = extended(path, reach, loop)
    place, heading = smoothed(longer[:, :2], _PLACE_SMOOTHING * rate), smoothed(longer[:, 2], _HEADING_SMOOTHING * rate)
    return np.column_stack([place, heading])[reach : reach + len(path)]


def _floor(lowest: Floats, rate: float, loop: bool) -> Floats:
    """The height of a planted toe at each frame. Capture volumes are seldom level."""
    reach = round(_FLOOR_REACH * rate)
    if loop or len(lowest) <= 2 * reach:
        return np.full(len(lowest), np.percentile(lowest, 10))
    return smoothed(-rolling_minimum(-rolling_minimum(lowest, reach), reach), reach / 2)


def _seen_from(root: Floats, height: Floats) -> Floats:
    """Clip space to root space, shape (frames, 4, 4)."""
    turn = quaternions.from_rotation_vector(root * (0, 0, 1))
    return invert(Pose.scaled(np.column_stack([root[:, :2], height]), turn, np.ones_like(root)).matrices())


def _rebased(skeleton: Skeleton, body: BipedBones, keys: Pose, model: Floats) -> Pose:
    """Bones above the hips go to rest and their children carry the motion, so that any two takes blend."""
    above = lineage(skeleton, body.hips)[:-1]
    translation, rotation, stretch = (
        part.astype(np.float32) for part in (keys.translation, keys.rotation, keys.stretch)
    )
    for bone in np.flatnonzero(np.isin(skeleton.parents, [-1, *above])).tolist():
        parent = skeleton.parents[bone]
        local = model[:, bone] if parent < 0 else skeleton.inverse_bind[parent] @ model[:, bone]
        pose = skeleton.rest[bone] if bone in above else Pose.from_matrices(local)
        translation[:, bone], rotation[:, bone], stretch[:, bone] = pose.translation, pose.rotation, pose.stretch
    return Pose(translation, quaternions.continuous(rotation), stretch)
