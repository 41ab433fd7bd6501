"""Finds the bone that an animator moves a whole character by."""

import re

import numpy as np

from ...model.arrays import Bools, Ints
from ...model.skeleton import Skeleton

_GROUND = 0.02  # of the skeleton's size
_BELOW = 0.15  # of the skeleton's size: with joints further under it than this, the origin is not on the ground
# What converters put above a skeleton. Nobody animates these, so their standing still says nothing.
_SCENE_NODE = re.compile(r"rootnode|.*rootjoint|scene ?(root)?|armature|.*\$assimpfbx\$.*|.*\.(fbx|dae|gl(b|tf))|")


def size_of(skeleton: Skeleton) -> float:
    joints = skeleton.bind[:, :3, 3]
    return max(float(np.linalg.norm(np.ptp(joints, axis=0))), float(np.abs(joints[:, 2]).max()), 1e-6)


def on_ground(skeleton: Skeleton) -> Bools:
    """The bones that rest at height 0. Hips at the origin, with the legs hanging below, don't count."""
    heights, size = skeleton.bind[:, 2, 3], size_of(skeleton)
    return (np.abs(heights) < _GROUND * size) & (heights.min() > -_BELOW * size)


def branch_sizes(skeleton: Skeleton) -> Ints:
    """How many bones each bone carries, itself included."""
    sizes = np.ones(len(skeleton), int)
    for bone in np.flatnonzero(skeleton.parents >= 0)[::-1]:
        sizes[skeleton.parents[bone]] += sizes[bone]
    return sizes


def find_root_bone(skeleton: Skeleton, name: str = "") -> int | None:
    """The bone called `name`, or else one under the character's feet that carries most of the skeleton.

    Of several in one place it is the last, which has the motion of them all.
    """
    if name and name in skeleton.names:
        return skeleton.names.index(name)
    if not len(skeleton):
        return None
    joints, near, branches = skeleton.bind[:, :3, 3], _GROUND * size_of(skeleton), branch_sizes(skeleton)
    low = on_ground(skeleton) | (joints[:, 2] < joints[:, 2].min() + near)
    roots = [
        bone
        for bone in np.flatnonzero(low & (2 * branches > branches.max())).tolist()
        if not _SCENE_NODE.fullmatch(re.sub(r"\.\d{3}$", "", skeleton.names[bone]).casefold())
    ]
    # Rigify's root carries the body through constraints, and other rigs keep theirs beside it.
    tops = np.flatnonzero(low & (skeleton.parents < 0)).tolist()
    roots = roots or [bone for bone in tops if skeleton.names[bone].casefold() == "root"]
    return next((bone for bone in reversed(roots) if np.linalg.norm(joints[bone] - joints[roots[0]]) < near), None)
