"""Everything that differs between the versions of Blender we run on."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, AnimData, FCurve, NlaStrip, Object

from .columns import column

HAS_SLOTS = bpy.app.version >= (4, 4)
HAS_NEWER_FBX_IMPORTER = bpy.app.version >= (4, 5)

# For DIR_PATH and FILE_PATH properties: from 4.5 a path that starts with // is an error unless it is declared.
RELATIVE_PATH_OPTIONS: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)', re.DOTALL)


@lru_cache(maxsize=4096)
def split_bone_path(path: str) -> tuple[str | None, str]:
    """The bone that a curve's data path is about, if any, and the rest of the path."""
    match = _BONE_PATH.fullmatch(path)
    return (bpy.utils.unescape_identifier(match[1]), match[2]) if match else (None, path)


def keyed_bones(channels: Any) -> Iterator[str]:
    """A name for each curve of a bone. `channels` is what `channels_of` gives."""
    return (bone for curve in channels.fcurves if (bone := split_bone_path(curve.data_path)[0]) is not None)


def all_channels(action: Action) -> list[Any]:
    """The action's sets of curves, each with `fcurves` and `groups`: one a slot, or the action itself before slots."""
    if not HAS_SLOTS:
        return [action]
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]  # type: ignore[attr-defined]


def has_one_strip(action: Action) -> bool:
    """Whether its curves play as they are, with no layers to mix."""
    return not HAS_SLOTS or sum(len(layer.strips) for layer in action.layers) <= 1


def slot_names(rig: Object, channels: Any) -> bool:
    """Whether the channels' slot was made for the rig or is in use by it."""
    return HAS_SLOTS and (channels.slot.identifier == f"OB{rig.name}" or rig in channels.slot.users())


def channels_of(action: Action, rig: Object) -> Any | None:
    """The action's curves for the rig: the slot chosen in its clips, else one that keys its bones, its own first."""
    if not HAS_SLOTS:
        return action
    bags = [bag for bag in all_channels(action) if bag.slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    if len(bags) <= 1:
        return next(iter(bags), None)
    settings = getattr(rig, "blender_animator", None)
    chosen = next((clip.slot for clip in settings.clips if clip.action == action), "") if settings else ""
    own = [bag for bag in bags if slot_names(rig, bag)]
    bones = set(rig.pose.bones.keys()) if rig.pose else set()
    named = [bag for bag in bags if bag.slot.identifier == chosen]
    keying = (bag for bag in own + bags if not bones.isdisjoint(keyed_bones(bag)))
    return next(iter(named), None) or next(keying, None) or next(iter(own), None)


def fcurves_of(action: Action, rig: Object) -> list[FCurve]:
    channels = channels_of(action, rig)
    return list(channels.fcurves) if channels else []


def slot_of(channels: Any) -> Any | None:
    return channels.slot if HAS_SLOTS else None


def players_of(data: AnimData) -> list[Any]:
    """What may hold an action: the data itself, and every NLA strip."""
    return [data, *(strip for track in data.nla_tracks for strip in track.strips)]


def sounding_strips(data: AnimData) -> list[NlaStrip]:
    """The NLA strips that aren't muted, from the bottom up."""
    tracks = [it for it in data.nla_tracks if it.is_solo] or [it for it in data.nla_tracks if not it.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute] if data.use_nla else []


def channels_in_use(player: Any) -> Any | None:
    """Of animation data, an NLA strip or an Action constraint."""
    bags = all_channels(player.action) if player.action else []
    return next((bag for bag in bags if not HAS_SLOTS or bag.slot == player.action_slot), None)


def playing_fcurves(data: AnimData | None) -> list[FCurve]:
    """The curves of the active action and of the NLA strips that aren't muted."""
    bags = map(channels_in_use, [data, *sounding_strips(data)] if data else [])
    return [curve for bag in bags if bag for curve in bag.fcurves]


def ensure_channels(action: Action, rig: Object) -> Any:
    """Like `channels_of`, adding a slot for the rig if there is none."""
    channels = channels_of(action, rig)
    if not HAS_SLOTS or (channels and (slot_names(rig, channels) or any(keyed_bones(channels)))):
        return channels
    slot = action.slots.get(f"OB{rig.name}") or action.slots.new("OBJECT", rig.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip: Any = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def curve_maker(channels: Any) -> Callable[[str, int, str], FCurve]:
    """Adds a curve by its path, index and group. Moving a curve into a group costs nearly as much as making it."""
    action = channels.id_data
    if bpy.app.version >= (5, 0):
        new = channels.fcurves.new
        return lambda path, index, group: new(path, index=index, group_name=group)
    if not HAS_SLOTS or (len(action.slots) == 1 and has_one_strip(action)):
        new = action.fcurves.new
        return lambda path, index, group: new(path, index=index, action_group=group)

    def make(path: str, index: int, group: str) -> FCurve:
        curve: FCurve = channels.fcurves.new(path, index=index)
        if group:
            curve.group = channels.groups.get(group) or channels.groups.new(group)
        return curve

    return make


def new_fcurve(action: Action, rig: Object, path: str, index: int = 0, group: str = "") -> FCurve:
    return curve_maker(ensure_channels(action, rig))(path, index, group)


def assign_action(rig: Object, action: Action | None) -> None:
    """Make it the rig's active action, through the rig's slot."""
    data = rig.animation_data or rig.animation_data_create()
    channels = channels_of(action, rig) if action else None
    data.action = action
    if HAS_SLOTS and channels:
        data.action_slot = channels.slot


def assign_channels(data: AnimData, channels: Any | None) -> None:
    """Make their action the active one, through their slot."""
    data.action = channels.id_data if channels else None
    if HAS_SLOTS and channels:
        data.action_slot = channels.slot


def assignment_of(data: AnimData) -> list[tuple[str, Any]]:
    """The attributes that say which action is active, in the order in which to set them again."""
    slotted = ["action_slot"] * bool(data.action) + ["last_slot_identifier"] if HAS_SLOTS else []
    return [(name, getattr(data, name)) for name in ("action", *slotted)]


def copy_to_slot(curves: Any, action: Action, owner: Object) -> None:
    """Give the action a new slot for `owner`, with copies of curves that an importer made."""
    strip: Any = action.layers[0].strips[0]
    channels = strip.channelbag(action.slots.new("OBJECT", owner.name), ensure=True)
    for curve in curves:
        theirs, ours = (
            curve.keyframe_points,
            channels.fcurves.new(curve.data_path, index=curve.array_index).keyframe_points,
        )
        ours.add(len(theirs))
        ours.foreach_set("interpolation", column(theirs, "interpolation", dtype=np.int32))
        for name in ("co", "handle_left", "handle_right"):
            ours.foreach_set(name, column(theirs, name, 2).ravel())


def import_fbx(path: Path, newer: bool = False, **options: Any) -> None:
    """Load an FBX file with one of Blender's own importers. `options` are those of `import_scene.fbx`."""
    if newer or bpy.app.version[:2] == (5, 0):  # the Python importer of 5.0 fails on files with lamps
        native: Any = bpy.ops.wm.fbx_import
        known = native.get_rna_type().properties.keys()
        native(filepath=str(path), **{name: options[name] for name in options if name in known})
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), **options)
