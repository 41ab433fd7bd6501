"""The sample's bones. It stands 1.8 m tall at the origin and faces -Y."""

import numpy as np

from ..model.arrays import Floats
from ..model.skeleton import Skeleton

SIDES = (("L", 1.0), ("R", -1.0))  # name suffix, sign of x

_Point = tuple[float, float, float]
_TRUNK: list[tuple[str, str, _Point, _Point]] = [  # name, parent, head, tail
    ("Root", "", (0, 0, 0), (0, 0.3, 0)),
    ("Hips", "Root", (0, 0, 0.92), (0, 0, 1.03)),
    ("Spine", "Hips", (0, 0, 1.03), (0, 0, 1.19)),
    ("Chest", "Spine", (0, 0, 1.19), (0, 0, 1.40)),
    ("Neck", "Chest", (0, 0, 1.40), (0, 0, 1.48)),
    ("Head", "Neck", (0, 0, 1.48), (0, 0, 1.78)),
]
_LEFT_LIMBS: list[tuple[str, str, _Point, _Point]] = [
    ("UpperArm.{}", "Chest", (0.21, 0, 1.34), (0.26, 0, 1.09)),
    ("Forearm.{}", "UpperArm.{}", (0.26, 0, 1.09), (0.30, 0, 0.87)),
    ("Hand.{}", "Forearm.{}", (0.30, 0, 0.87), (0.315, 0, 0.77)),
    ("Thigh.{}", "Hips", (0.095, 0, 0.88), (0.095, -0.02, 0.49)),
    ("Shin.{}", "Thigh.{}", (0.095, -0.02, 0.49), (0.095, 0, 0.10)),
    ("Foot.{}", "Shin.{}", (0.095, 0, 0.10), (0.095, -0.12, 0.02)),
    ("Toe.{}", "Foot.{}", (0.095, -0.12, 0.02), (0.095, -0.20, 0.02)),
]


def _build() -> Skeleton:
    bones = [(name, parent, np.array(head), np.array(tail)) for name, parent, head, tail in _TRUNK]
    for side, sign in SIDES:
        flip = np.array([sign, 1, 1])
        bones += [(n.format(side), p.format(side), flip * head, flip * tail) for n, p, head, tail in _LEFT_LIMBS]
    names = tuple(bone[0] for bone in bones)
    parents = np.array([names.index(bone[1]) if bone[1] else -1 for bone in bones])
    return Skeleton(names, parents, np.array([_bind_matrix(head, tail) for _, _, head, tail in bones]))


def _bind_matrix(head: Floats, tail: Floats) -> Floats:
    """Y along the bone, as in Blender, and X toward the character's left."""
    y = (tail - head) / np.linalg.norm(tail - head)
    z = np.cross((1.0, 0, 0), y)
    z /= np.linalg.norm(z)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([np.cross(y, z), y, z, head])
    return matrix


SKELETON = _build()


def joint(name: str) -> Floats:
    """Where a bone starts in the rest pose."""
    return SKELETON.bind[SKELETON.index(name), :3, 3]
