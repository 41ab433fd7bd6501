"""Shape keys and visibility in an action of their own play with a clip when their NLA track has its name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Action, Key, Object

from ..versions import channels_in_use
from .visibility import HIDING

_UNNAMED_TRACKS = ("NlaTrack", "[Action Stash]")


def partners_by_track() -> dict[str, dict[ID, Any]]:
    """For each track's name, the channels that its owners play there."""
    found: dict[str, dict[ID, Any]] = defaultdict(dict)
    owners: Iterable[Any] = (*bpy.data.shape_keys, *(obj for obj in bpy.data.objects if obj.type != "ARMATURE"))
    for owner in (owner for owner in owners if owner.animation_data):
        for track in (track for track in owner.animation_data.nla_tracks if len(track.strips) == 1):
            bag = channels_in_use(track.strips[0])
            if bag and (isinstance(owner, Key) or any(bag.fcurves.find(path) for path in HIDING)):
                found[track.name][owner] = bag
    return dict(found)


def track_names(action: Action, leads: Iterable[Object]) -> list[str]:
    """Its own name, and those of the tracks on which a rig has it."""
    tracks = (track for obj in leads if obj.animation_data for track in obj.animation_data.nla_tracks)
    names = (track.name for track in tracks if any(strip.action == action for strip in track.strips))
    return [action.name, *(name for name in names if not name.startswith(_UNNAMED_TRACKS))]
