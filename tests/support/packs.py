"""Packs of short loops, as games buy them, made from the sample's clips."""

from dataclasses import replace
from functools import cache

import numpy as np

from blender_animator.model.errors import Report
from blender_animator.model.pose import Pose
from blender_animator.offline.asset import build_asset
from blender_animator.offline.clips.root_motion import in_place
from blender_animator.offline.locomotion.setup import LocomotionChoices, with_locomotion
from blender_animator.sample.gait import WALK, cycle_seconds, stride
from blender_animator.sample.puppet import eased
from tests.support.locomotion import bare

BASIC = ("Idle", "Walk", "Run", "Jump", "Attack")


@cache
def pack(*names):
    """With these of the sample's clips, or of Strafe_Left and Turn_Left_90."""
    sample, own = bare(), {"Strafe_Left": _strafe, "Turn_Left_90": _turn}
    clips = {clip.name: clip for clip in sample.clips}
    return replace(sample, clips=tuple(own[name]() if name in own else clips[name] for name in names or BASIC))


def _strafe():
    def course(times):
        return WALK + 0 * times, 60 + 0 * times, 0 * times

    return in_place(bare().skeleton, stride("Strafe_Left", cycle_seconds(WALK), course))


def _turn():
    def course(times):
        return 0 * times, 0 * times, eased(times, (0.1, 0), (1.1, 90))

    return stride("Turn_Left_90", 1.5, course)


def renamed(character, *names):
    """Clips without a name given get a number."""
    names = [*names, *(f"clip{place}" for place in range(len(names), len(character.clips)))]
    return replace(character, clips=tuple(replace(c, name=n) for c, n in zip(character.clips, names, strict=True)))


def rescaled(character, factor):
    bind = character.skeleton.bind.copy()
    bind[:, :3, 3] *= factor
    clips = [
        replace(c, keys=Pose(c.keys.translation * factor, c.keys.rotation, c.keys.stretch)) for c in character.clips
    ]
    return replace(character, skeleton=replace(character.skeleton, bind=bind), meshes=(), clips=tuple(clips))


def without_last_frames(character):
    """As from a tool that doesn't repeat a loop's first frame."""
    return replace(character, clips=tuple(replace(c, keys=c.keys[np.arange(c.frames - 1)]) for c in character.clips))


def set_up(character, *overrides, feel=None):
    return build_asset(with_locomotion(character, Report(), LocomotionChoices(overrides, feel)))


def members(character):
    return {database.name: [take.clip for take in database.takes] for database in character.locomotion.databases}
