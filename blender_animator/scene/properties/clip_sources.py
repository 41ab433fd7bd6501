"""Where a clip's motion comes from: a whole action, one of its slots, an NLA strip, or all that the scene plays.

Graphs and locomotion point at actions. So each of the last three has an empty action that stands in for it, and its
row in the Clips list says what it stands for. Nothing is copied, so nothing goes stale.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bpy.types import ID, Action, NlaStrip

from ..versions import all_channels, channels_in_use, keyed_bones, slot_of, sounding_strips
from .cast import Cast, Roles, bone_names
from .export import clip_settings


@dataclass(frozen=True)
class ClipSource:
    action: Action | None  # None for the mix
    first: float
    last: float
    channels: Any = None  # those that lead; None for the ones that fit the rig
    stretch: float = 1.0  # how many times as long as its frames it lasts
    backwards: bool = False
    problem: str = ""


def source_of(cast: Cast, action: Action) -> ClipSource:
    row = clip_settings(cast.rig, action)
    if row is None or row.source == "ACTION":
        return ClipSource(action, *_range_of(cast, action))
    if row.source == "MIX":
        source, lost = mix_source(cast), "the NLA plays nothing"
    elif row.source == "STRIP":
        strip = strip_of(cast, row)
        source, lost = strip_source(strip) if strip else None, f"the NLA strip '{row.strip}' is gone"
    else:
        bags = all_channels(row.origin) if row.origin else []
        bag = next((bag for bag in bags if getattr(slot_of(bag), "handle", None) == row.slot_handle), None)
        source, lost = slot_source(bag) if bag else None, "its slot is gone"
    problem = f"The clip '{action.name}' has no motion, because {lost}. Take it off the Clips list."
    first, last = action.frame_range[:]
    return source or ClipSource(action, first, last, problem=problem)


def roles_of(cast: Cast, action: Action) -> Roles | None:
    """None for the mix, in which each plays what the user gave it."""
    row = clip_settings(cast.rig, action)
    if row is None or row.source == "ACTION":
        return cast.roles(action)
    source = source_of(cast, action)
    return None if source.action is None else cast.roles(source.action, source.channels)


def _range_of(cast: Cast, action: Action) -> tuple[float, float]:
    """Slots that are other clips don't make this one longer."""
    if len(all_channels(action)) > 1 and not action.use_frame_range and spare_channels(cast, action):
        return keyed_range(cast.roles(action).values())
    first, last = action.frame_range[:]  # Blender goes through every curve to find it
    return first, last


def keyed_range(bags: Iterable[Any]) -> tuple[float, float]:
    ranges = [curve.range()[:] for bag in bags for curve in bag.fcurves if curve.keyframe_points] or [(0, 0)]
    return min(first for first, _ in ranges), max(last for _, last in ranges)


def spare_channels(cast: Cast, action: Action) -> list[Any]:
    """The slots that key the rig's bones too, and that nobody plays."""
    if len(bags := all_channels(action)) < 2:
        return []
    taken, bones = [*cast.roles(action).values(), *cast.helpers], set().union(*map(bone_names, cast.leads))
    return [bag for bag in bags if bag not in taken and not bones.isdisjoint(keyed_bones(bag))]


def slot_source(bag: Any) -> ClipSource:
    return ClipSource(bag.id_data, *keyed_range([bag]), bag)


def strip_source(strip: NlaStrip) -> ClipSource:
    ends = strip.action_frame_start, strip.action_frame_end
    return ClipSource(strip.action, *ends, channels_in_use(strip), strip.scale, strip.use_reverse)


def strips_of(owners: Iterable[ID]) -> Iterator[tuple[Any, NlaStrip]]:
    """Each strip that has an action, after its track."""
    for data in filter(None, (getattr(owner, "animation_data", None) for owner in owners)):
        yield from ((track, strip) for track in data.nla_tracks for strip in track.strips if strip.action)


def strip_of(cast: Cast, row: Any) -> NlaStrip | None:
    """By its name, or, once that has changed, by the frames that it cuts out."""
    strips = [strip for _, strip in strips_of(cast.members) if strip.action == row.origin]
    named = [strip for strip in strips if strip.name == row.strip]
    alike = [it for it in strips if (it.action_frame_start, it.action_frame_end) == row.action.frame_range[:]]
    return next(iter([strip for strip in named if strip in alike] + named + alike), None)


def mix_source(cast: Cast) -> ClipSource | None:
    ranges = []
    for data in filter(None, (getattr(owner, "animation_data", None) for owner in cast.members)):
        ranges += [(strip.frame_start, strip.frame_end) for strip in sounding_strips(data)]
        if data.action and not data.use_tweak_mode:
            ranges.append(data.action.frame_range[:])
    return ClipSource(None, min(first for first, _ in ranges), max(last for _, last in ranges)) if ranges else None
