"""An animator's controls for the sample, and solving them into a clip."""

from dataclasses import dataclass

import numpy as np

from ..model import quaternions
from ..model.arrays import Floats
from ..model.clip import Clip
from ..model.pose import Pose
from .skeleton import SIDES, SKELETON, joint

RATE = 30.0
LEG_LENGTH = float(2 * np.linalg.norm(joint("Shin.L") - joint("Thigh.L")))  # thigh and shin are equally long


@dataclass
class Controls:
    """A row a frame. Angles are degrees about X (bows, or swings a limb back), Y, then Z (turns left)."""

    root: Floats  # (frames, 3) x, y and heading in degrees
    shift: Floats  # (frames, 3) of the hips from rest, in the root's space
    hips: Floats  # (frames, 3) angles
    chest: Floats  # (frames, 3) angles, shared between the two spine bones
    head: Floats  # (frames, 3) angles
    arms: Floats  # (frames, 2, 5) swing back, spread, turn inward, elbow bend, wrist dip
    ankles: Floats  # (frames, 2, 3) model space
    feet: Floats  # (frames, 2, 3) pitch (toes down), toe bend, heading

    @classmethod
    def standing(cls, frames: int) -> "Controls":
        def held(*rows: object) -> Floats:
            return np.repeat(np.array(rows, float).squeeze()[None], frames, axis=0)

        return cls(
            root=held(0, 0, 0),
            shift=held(0, 0, -0.012),
            hips=held(0, 0, 0),
            chest=held(2, 0, 0),
            head=held(-2, 0, 0),
            arms=held((2, 0, 5, 16, 0), (2, 0, 0, 18, 42)),
            ankles=held(joint("Foot.L"), joint("Foot.R")),
            feet=held((0, 0, 0), (0, 0, 0)),
        )


def turned(degrees: Floats) -> Floats:
    """Rotation matrices (..., 3, 3) from angles about X, then Y, then Z."""
    x, y, z = (quaternions.from_rotation_vector(np.radians(degrees) * axis) for axis in np.eye(3))
    return quaternions.to_matrix(quaternions.multiply(z, quaternions.multiply(y, x)))


def about(axis: int, degrees: Floats) -> Floats:
    return turned(degrees[..., None] * np.eye(3)[axis])


def apply(rotations: Floats, vectors: Floats) -> Floats:
    return (rotations @ vectors[..., None])[..., 0]


def solve(name: str, controls: Controls, frames: slice = slice(None)) -> Clip:
    figure = _Figure(controls.root)
    figure.add("Hips", figure.turns["Root"] @ turned(controls.hips), controls.shift)
    for bone, angles in (("Spine", controls.chest), ("Chest", controls.chest)):
        figure.bend(bone, turned(angles / 2))
    for bone in ("Neck", "Head"):
        figure.bend(bone, turned(controls.head / 2))
    for index, (side, sign) in enumerate(SIDES):
        swing, spread, inward, elbow, wrist = controls.arms[:, index].T
        figure.bend(f"UpperArm.{side}", about(2, -sign * inward) @ about(0, swing) @ about(1, -sign * spread))
        figure.bend(f"Forearm.{side}", about(0, -elbow))
        figure.bend(f"Hand.{side}", about(0, wrist))
        _reach(figure, side, controls.ankles[:, index], controls.feet[:, index])
    keys = Pose.from_matrices(SKELETON.to_local(figure.matrices()[frames]))
    unit = np.ones_like(keys.translation)
    return Clip(name, RATE, Pose.scaled(keys.translation, quaternions.continuous(keys.rotation), unit))


class _Figure:
    """Bones posed parent first: each one's turn away from rest, and its place, in model space."""

    def __init__(self, root: Floats) -> None:
        self.turns = {"Root": about(2, root[:, 2])}
        self.places = {"Root": root * (1, 1, 0)}

    def place_of(self, bone: str, shift: Floats | float = 0) -> Floats:
        parent = _parent(bone)
        return self.places[parent] + apply(self.turns[parent], joint(bone) - joint(parent) + shift)

    def add(self, bone: str, turn: Floats, shift: Floats | float = 0) -> None:
        self.turns[bone], self.places[bone] = turn, self.place_of(bone, shift)

    def bend(self, bone: str, turn: Floats) -> None:
        self.add(bone, self.turns[_parent(bone)] @ turn)

    def matrices(self) -> Floats:
        matrices = np.tile(SKELETON.bind, (len(self.places["Root"]), 1, 1, 1))
        matrices[..., :3, :3] = np.stack([self.turns[name] for name in SKELETON.names], 1) @ matrices[..., :3, :3]
        matrices[..., :3, 3] = np.stack([self.places[name] for name in SKELETON.names], 1)
        return matrices


def _parent(bone: str) -> str:
    return SKELETON.names[SKELETON.parents[SKELETON.index(bone)]]


def _reach(figure: _Figure, side: str, ankle: Floats, foot_angles: Floats) -> None:
    """Two-bone IK, with the knee between the ways that the foot and the hips face."""
    thigh, shin, foot = f"Thigh.{side}", f"Shin.{side}", f"Foot.{side}"
    pitch, toe, heading = foot_angles.T
    hinge = about(2, heading)[..., 0] + figure.turns["Hips"][..., 0]
    span = ankle - figure.place_of(thigh)
    frame = _frame(span, hinge)
    half = np.minimum(np.linalg.norm(span, axis=1, keepdims=True), 0.9995 * LEG_LENGTH) / 2
    along, back = frame[..., 1] * half, frame[..., 2] * np.sqrt((LEG_LENGTH / 2) ** 2 - half**2)
    for bone, child, direction in ((thigh, shin, along - back), (shin, foot, along + back)):
        figure.add(bone, _frame(direction, frame[..., 0]) @ _frame(joint(child) - joint(bone), np.eye(3)[0]).T)
    figure.add(foot, about(2, heading) @ about(0, pitch))
    figure.bend(f"Toe.{side}", about(0, -toe))


def _frame(along: Floats, hinge: Floats) -> Floats:
    """Columns: the hinge, the limb, and the back of its knee."""
    y = along / np.linalg.norm(along, axis=-1, keepdims=True)
    z = np.cross(hinge, y)
    z /= np.linalg.norm(z, axis=-1, keepdims=True)
    return np.stack([np.cross(y, z), y, z], axis=-1)


def eased(times: Floats, *keys: tuple[float, object]) -> Floats:
    """Values eased from key to key and held outside them, shape (times, *value's shape)."""
    values = np.array([value for _, value in keys], float)
    place = np.interp(times, [time for time, _ in keys], np.arange(len(keys)))
    before = np.minimum(place.astype(int), len(keys) - 2)
    share = smoothstep(place - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] + (values[before + 1] - values[before]) * share


def smoothstep(share: Floats) -> Floats:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
