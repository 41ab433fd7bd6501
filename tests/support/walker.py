"""A rig that is quick to make and can stand, walk, start, stop and jump."""

from dataclasses import replace
from functools import cache

from blender_animator.model.errors import Report
from blender_animator.sample.character import sample_character

CLIPS = ("Idle", "Jump", "WalkForward", "WalkStart", "WalkStop", "WalkTurnLeft", "RunForward")


@cache
def _character():
    whole = sample_character()
    return replace(whole, name="Walker", graph=None, clips=tuple(clip for clip in whole.clips if clip.name in CLIPS))


def add_walker():
    """Active, with no graph and no locomotion."""
    from blender_animator.scene.write.character import build_character
    from blender_animator.scene.write.state import select_only

    rig = build_character(_character(), Report())
    select_only([rig], rig)
    return rig
