"""The slots, NLA strips and mixes that could be clips, and making them clips."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Action, NlaStrip, Object

from ...model.names import distinct_names
from .. import marks
from ..versions import channels_in_use, slot_of, sounding_strips
from .cast import Cast
from .clip_sources import keyed_range, mix_source, source_of, spare_channels, strip_of, strips_of
from .export import clip_settings, set_clip_order, settings_of
from .rigs import actions_of, clip_name, moves_members

_NEAR = 1e-3  # frames


@dataclass(frozen=True)
class Offer:
    source: str  # one of the CLIP_SOURCES
    name: str
    origin: Action | None = None
    slot_handle: int = 0
    strip: str = ""
    is_lost: bool = True  # whether the export lacks its motion until it is added


def offers_of(rig: Object) -> list[Offer]:
    """Those not yet in the Clips list, under names that no clip has. Writes nothing, so draw code may call it."""
    cast, actions, rows = Cast(rig), actions_of(rig, left_out=True), settings_of(rig).clips
    exported = actions_of(rig)
    found = [*_slots(cast, exported), *_strips(cast, actions), *_mix(cast, actions)]
    added = {(row.source, row.origin, row.slot_handle, _strip_name(cast, row)) for row in rows if row.action}
    found = [it for it in found if (it.source, it.origin, it.slot_handle, it.strip) not in added]
    names = distinct_names((it.name for it in found), taken=map(clip_name, actions)) if found else []
    others = (action for action in bpy.data.actions if action not in actions and moves_members(cast, action))
    return [
        *(replace(offer, name=name) for offer, name in zip(found, names, strict=True)),
        *(Offer("ACTION", action.name, action, is_lost=False) for action in others),
    ]


def _strip_name(cast: Cast, row: Any) -> str:
    strip = strip_of(cast, row) if row.source == "STRIP" else None
    return strip.name if strip else str(row.strip)


def _slots(cast: Cast, actions: list[Action]) -> Iterator[Offer]:
    for action in actions:
        if spare := spare_channels(cast, action):
            roles = cast.roles(action)
            for bag in [*(roles[lead] for lead in cast.leads if lead in roles)][:1] + spare:
                yield Offer("SLOT", slot_of(bag).name_display, action, slot_of(bag).handle, is_lost=bag in spare)


def _owners(cast: Cast) -> list[Any]:
    owners: list[Any] = cast.leads if cast.rig.pose else cast.followers
    return [owner for owner in owners if owner.animation_data]


def _strips(cast: Cast, actions: list[Action]) -> Iterator[Offer]:
    cuts = set()
    for track, strip in strips_of(_owners(cast)):
        cut = strip.action, strip.action_frame_start, strip.action_frame_end, strip.scale, strip.use_reverse
        if (
            strip.action in actions
            and not track.name.startswith("[Action Stash]")
            and cut not in cuts
            and _is_cut(strip)
        ):
            cuts.add(cut)
            # A new strip is named after its action, and a new track NlaTrack.
            by_track = strip.name.startswith(strip.action.name) and not track.name.startswith("NlaTrack")
            name = track.name if by_track and len(track.strips) == 1 else strip.name
            yield Offer("STRIP", name, strip.action, strip=strip.name)


def _is_cut(strip: NlaStrip) -> bool:
    """Whether it plays anything other than the whole of its action."""
    if (bag := channels_in_use(strip)) is None:
        return False
    if strip.use_reverse or abs(strip.scale - 1) > _NEAR:
        return True

    def holds(first: float, last: float) -> bool:
        return strip.action_frame_start < first + _NEAR and strip.action_frame_end > last - _NEAR

    return not (holds(*strip.action.frame_range[:]) or holds(*keyed_range([bag])))


def _mix(cast: Cast, actions: list[Action]) -> Iterator[Offer]:
    stacks = []  # what each owner plays, from the bottom up
    for data in (owner.animation_data for owner in _owners(cast)):
        active = [data] if data.action and not data.use_tweak_mode else []
        stacks.append([player for player in (*sounding_strips(data), *active) if player.action in actions])
    if len({player.action for stack in stacks for player in stack}) > 1 and mix_source(cast):
        together = len({stack[-1].action for stack in stacks if stack}) > 1
        yield Offer("MIX", "Mix", is_lost=together or any(map(_blends, stacks)))


def _blends(stack: list[Any]) -> bool:
    """Whether one layer shows through another. Actions that are only kept in the NLA each hide those below."""
    for place in reversed(range(1, len(stack))):
        upper = stack[place]
        if any(_overlap(upper, above) for above in stack[place + 1 :]):
            continue
        below = [lower for lower in stack[:place] if _overlap(lower, upper)]
        if below and (_is_partial(upper) or _paths(below[-1]) - _paths(upper)):
            return True
    return False


def _overlap(first: Any, second: Any) -> bool:
    if not (isinstance(first, NlaStrip) and isinstance(second, NlaStrip)):
        return True
    return first.frame_start < second.frame_end and second.frame_start < first.frame_end


def _is_partial(player: Any) -> bool:
    if not isinstance(player, NlaStrip):
        return bool(player.action_blend_type != "REPLACE" or player.action_influence < 1)
    return bool(player.blend_type != "REPLACE" or player.use_animated_influence or player.blend_in or player.blend_out)


def _paths(player: Any) -> set[str]:
    bag = channels_in_use(player)
    return {curve.data_path.rpartition(".")[0] for curve in bag.fcurves} if bag else set()


def add_offer(rig: Object, offer: Offer) -> Action:
    """List it after the rig's other clips."""
    actions, action = actions_of(rig, left_out=True), offer.origin
    if offer.source != "ACTION":
        action = bpy.data.actions.new(offer.name)
        marks.keep_name(action, offer.name)
    set_clip_order(rig, [*actions, action])
    if offer.source != "ACTION":
        row = clip_settings(rig, action)
        row.source, row.origin, row.slot_handle, row.strip = offer.source, offer.origin, offer.slot_handle, offer.strip
        refresh_stand_ins(rig)
    return action


def refresh_stand_ins(rig: Object) -> None:
    """Give each the frames and pose markers of what it stands for, which is where events and takes look them up."""
    cast = Cast(rig)
    for row in (row for row in settings_of(rig).clips if row.source != "ACTION" and row.action):
        action, source = row.action, source_of(cast, row.action)
        if source.problem or action.library:
            continue
        row.strip = _strip_name(cast, row)
        if not action.use_frame_range or action.frame_range[:] != (source.first, source.last):
            action.use_frame_range, action.frame_range = True, (source.first, source.last)
        if source.action is None:
            continue
        inside = (it for it in source.action.pose_markers if source.first <= it.frame <= source.last)
        wanted = [
            (it.name, round(source.first + source.last - it.frame) if source.backwards else it.frame) for it in inside
        ]
        if wanted != [(it.name, it.frame) for it in action.pose_markers]:
            while action.pose_markers:
                action.pose_markers.remove(action.pose_markers[0])
            for name, frame in wanted:
                action.pose_markers.new(name).frame = frame
