"""Two-legged skeletons of many makes, and a walk for one of them."""

from dataclasses import replace

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.retarget.source import SourceAnimation
from blender_animator.sample.character import sample_character


def biped(spine=3, droop=0.0, thigh=0.45, shin=0.42, width=0.1, loose_feet=False, size=1.0, facing=0.0):
    """Its bones are named after their roles, and have axes at random. `droop` lowers the arms from a T."""
    hip = thigh + shin + 0.08
    joints = {"root": (None, (0, 0, 0)), "hips": ("root", (0, 0, hip + 0.05))}
    for place in range(spine):
        name = "chest" if place == spine - 1 else f"spine{place}"
        joints[name] = (list(joints)[-1], (0, 0, hip + 0.05 + 0.35 * (place + 1) / spine))
    joints |= {"neck": ("chest", (0, 0, hip + 0.58)), "head": ("neck", (0, 0, hip + 0.67))}
    for side, x in (("left", 1), ("right", -1)):
        arm, way = np.array([0.18 * x, 0, hip + 0.5]), np.array([x * np.cos(droop), 0, -np.sin(droop)])
        own = {
            "shoulder": ("chest", (0.04 * x, 0, hip + 0.5)),
            "upper_arm": (f"{side}_shoulder", arm),
            "forearm": (f"{side}_upper_arm", arm + 0.28 * way),
            "hand": (f"{side}_forearm", arm + 0.54 * way),
            "thigh": ("hips", (width * x, 0, hip)),
            "shin": (f"{side}_thigh", (width * x, -0.02, shin + 0.08)),
            "foot": ("root" if loose_feet else f"{side}_shin", (width * x, 0, 0.08)),
            "toe": (f"{side}_foot", (width * x, -0.13, 0.02)),
        }
        joints |= {f"{side}_{part}": joint for part, joint in own.items()}
    names, bind = tuple(joints), np.tile(np.eye(4), (len(joints), 1, 1))
    turn = quaternions.from_rotation_vector(np.array([0, 0, facing]))
    bind[:, :3, :3] = quaternions.to_matrix(
        quaternions.normalized(np.random.default_rng(1).normal(size=(len(bind), 4)))
    )
    bind[:, :3, 3] = quaternions.rotate(turn, size * np.array([place for _, place in joints.values()], float))
    return Skeleton(names, np.array([names.index(above) if above else -1 for above, _ in joints.values()]), bind)


def nameless(skeleton):
    return replace(skeleton, names=tuple(f"b{bone}" for bone in range(len(skeleton))))


def sample_take(name):
    character = sample_character()
    clip = next(clip for clip in character.clips if clip.name == name)
    return SourceAnimation(name, clip.rate, character.skeleton, character.skeleton.to_model(clip.keys.matrices()))


def limb_error(ours, theirs):
    """The worst angle in degrees between the limbs of two bodies, each given as a path (frames, 3) for each role."""
    worst = 0.0
    for side in ("left", "right"):
        for start, end in (("thigh", "shin"), ("shin", "foot"), ("upper_arm", "forearm"), ("forearm", "hand")):
            if f"{side}_{end}" in ours:
                a, b = (body[f"{side}_{end}"] - body[f"{side}_{start}"] for body in (ours, theirs))
                worst = max(worst, np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1)).max())
    return np.degrees(worst)
