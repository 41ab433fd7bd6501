"""Importers leave a take's shape keys in actions of their own. This ties those to the take's clip."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Action, Key

from ..versions import HAS_SLOTS, all_channels, channels_in_use, slot_of
from .importers import Loaded

ShapeTakes = dict[tuple[str, Key], Any]  # the channels that each Key plays in each take


def shape_takes_of(loaded: Loaded) -> ShapeTakes:
    """Those that belong to no take of an object are left to be clips by themselves."""
    found: ShapeTakes = {}
    for key in filter(None, (getattr(obj.data, "shape_keys", None) for obj in loaded.objects)):
        for track in key.animation_data.nla_tracks if key.animation_data else ():  # from glTF
            found[track.name, key] = track.strips and channels_in_use(track.strips[0])
        if key.animation_data and key.animation_data.action:  # a take, which mustn't play in the others
            key.animation_data.action.use_fake_user = True
        for take, obj, action in ((t, *pair) for t, actions in loaded.takes.items() for pair in actions.items()):
            twin: Action | None = bpy.data.actions.get(key.name + action.name.removeprefix(obj.name))  # from FBX
            bags = [bag for bag in all_channels(action) if getattr(slot_of(bag), "identifier", "") == f"KE{key.name}"]
            if bags := bags or (all_channels(twin) if twin else []):
                found.setdefault((take, key), bags[0])
    return {pair: bag for pair, bag in found.items() if bag}


def keep_shape_takes(takes: ShapeTakes, kept: Mapping[str, Action], doomed: set[Action]) -> ShapeTakes:
    """Those that `kept` doesn't hold already. Channels in a `doomed` action move to a copy that has nothing else."""
    loose = {(take, key): bag for (take, key), bag in takes.items() if take in kept and bag.id_data != kept[take]}
    for pair, bag in loose.items():
        if HAS_SLOTS and bag.id_data in doomed:
            copy = bag.id_data.copy()
            for slot in [slot for slot in copy.slots if slot.identifier != bag.slot.identifier]:
                copy.slots.remove(slot)
            (loose[pair],) = all_channels(copy)
    return loose


def stash_shape_takes(takes: ShapeTakes, kept: Mapping[str, Action]) -> None:
    """Each goes on a muted NLA track with its clip's name, which is what makes them play together."""
    for (take, key), bag in takes.items():
        data: Any = key.animation_data or key.animation_data_create()
        data.action, bag.id_data.name = None, f"{kept[take].name} ({key.name})"
        for track in [track for track in data.nla_tracks if track.name == take]:
            data.nla_tracks.remove(track)
        track = data.nla_tracks.new()
        track.name, track.mute = kept[take].name, True
        strip = track.strips.new(track.name, int(bag.id_data.frame_range[0]), bag.id_data)
        if HAS_SLOTS:
            strip.action_slot = bag.slot
