"""Characters for locomotion tests, made from the sample's generated clips."""

from dataclasses import replace
from functools import cache

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.errors import Report
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import build_asset
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.sample.character import sample_character

FORWARD = (0.0, -1.0)


@cache
def bare(*names):
    """The sample with no graph and no locomotion, and with only these clips if any are named."""
    sample = sample_character()
    clips = tuple(clip for clip in sample.clips if not names or clip.name in names)
    return replace(sample, clips=clips, graph=None, locomotion=None)


@cache
def walker(*names):
    return build_asset(with_locomotion(bare(*names), Report()))


def edited(character, **changes):
    """With other locomotion settings. A dict changes fields within a group, as in matching={"foot_lock": False}."""
    settings = character.locomotion
    changes = {k: replace(getattr(settings, k), **v) if isinstance(v, dict) else v for k, v in changes.items()}
    return build_asset(replace(character, locomotion=replace(settings, **changes)))


def clip_of(character, name):
    return next(clip for clip in character.clips if clip.name == name)


def places(skeleton, keys):
    return skeleton.to_model(keys.matrices())[..., :3, 3]


@cache
def stranger(scale=0.6, rate=120.0):
    """The sample's takes as another studio would deliver them.

    Nameless bones with random axes, another size and rate, no root bone, a rest pose that is no pose, and each take
    recorded somewhere else, facing any way, after one calibration frame.
    """
    source, random = bare(), np.random.default_rng(3)
    kept = np.arange(source.skeleton.index("Hips"), len(source.skeleton))
    parents = np.maximum(source.skeleton.parents[kept] - kept[0], -1)
    axes = Pose.scaled(np.zeros((len(kept), 3)), _turns(random, len(kept)), np.ones((len(kept), 3))).matrices()
    skeleton = Skeleton(tuple(f"j{bone}" for bone in range(len(kept))), parents, axes)
    clips = []
    for clip in source.clips:
        if clip.name in ("Walk", "Run", "Jump", "Attack"):
            continue
        poses = clip.sample(np.arange(0, clip.seconds, 1 / rate)).matrices()
        model = source.skeleton.to_model(poses)[:, kept] @ axes
        model[..., :3, 3] *= scale
        yaw = quaternions.from_rotation_vector(np.array([0, 0, random.uniform(-3, 3)]))
        stage = Pose.scaled(np.array([*random.uniform(-5, 5, 2), 0]), yaw, np.ones(3)).matrices()
        keys = Pose.from_matrices(skeleton.to_local(stage @ model))
        keys.rotation[0, 1:] = _turns(random, len(kept) - 1)
        clips.append(Clip(f"take {clip.name[::-1]}", rate, keys))
    rest = Pose.scaled(keys.translation[1], _turns(random, len(kept)), np.ones((len(kept), 3)))
    return Character("Stranger", replace(skeleton, bind=skeleton.to_model(rest.matrices())), clips=tuple(clips))


def _turns(random, count):
    return quaternions.normalized(random.normal(size=(count, 4)))
