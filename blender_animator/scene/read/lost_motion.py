"""Warns of animation that is in the file but in no clip."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ...model.errors import Report
from ...model.names import listed
from ..properties.cast import Cast, bone_names
from ..properties.clip_offers import Offer, offers_of
from ..properties.clip_sources import spare_channels
from ..properties.export import clip_settings
from ..properties.relations import ancestors_of, influencing, is_helper
from ..properties.rigs import actions_of
from ..versions import all_channels, keyed_bones, slot_of, split_bone_path
from .action_ranges import ActionRange

_HOW = "Add as Clip in the Clips panel, or --add-clip NAME, makes"


def warn_of_clips(rig: Object, takes: Sequence[ActionRange], report: Report) -> None:
    cast, offers = Cast(rig), offers_of(rig)
    _point_out(rig, offers, report)
    _warn_of_own_actions(cast, offers, report)
    for take in takes:
        _warn_of_take(cast, take, report)
    actions = actions_of(rig, left_out=True)
    if helpers := [it.name for it in actions if is_helper(it, cast.helpers) and not clip_settings(rig, it)]:
        report.note(f"Baked in through Action constraints, and not exported as clips: {listed(helpers)}.")
    if rig.pose:
        _warn_of_strays(rig, actions, report)


def _point_out(rig: Object, offers: Sequence[Offer], report: Report) -> None:
    for source, action in dict.fromkeys((offer.source, offer.origin) for offer in offers):
        alike = [offer for offer in offers if (offer.source, offer.origin) == (source, action)]
        names = listed([offer.name for offer in alike if offer.is_lost])
        if source == "SLOT" and names:
            report.warn(
                f"'{action.name}' has more slots for '{rig.name}', which are left out: {names}. {_HOW} each a clip."
            )
        elif source == "STRIP":
            report.warn(f"NLA strips cut {names} out of '{action.name}', and aren't clips yet. {_HOW} each a clip.")
        elif source == "MIX":
            (report.warn if names else report.note)(
                f"Each action of '{rig.name}' is exported alone, so the NLA mix that Blender plays is left out. "
                f"{_HOW} it a clip; its name is '{alike[0].name}'."
            )


def _warn_of_own_actions(cast: Cast, offers: Sequence[Offer], report: Report) -> None:
    if not offers:
        return
    others, above = {offer.origin for offer in offers if offer.source == "ACTION"}, set(ancestors_of(cast.rig))
    felt = influencing([cast.rig]) + cast.followers
    for obj in (
        it for it in cast.members if isinstance(it, Object) and it not in above and (it in felt or not it.pose)
    ):
        if obj.animation_data and (action := obj.animation_data.action) in others and obj in cast.movers:
            report.warn(
                f"'{obj.name}' has an action of its own, '{action.name}', which plays the same in every clip. "
                "To move it differently in each, key it in a slot of each clip's action."
            )


def _warn_of_take(cast: Cast, take: ActionRange, report: Report) -> None:
    for owner, paths in take.paths.items():
        bones = bone_names(owner)
        if bones and (missing := sorted({split_bone_path(path)[0] for path in set(paths)} - {None} - bones)):
            report.warn(
                f"'{take.action.name}' has curves for {listed(missing)}, but '{owner.name}' has no such bone, so "
                "they move nothing. If a bone was renamed, rename it in the action's channels too."
            )
    if len(bags := all_channels(take.action)) > 1:
        known = [*take.roles.values(), *cast.helpers, *spare_channels(cast, take.action)]
        idle = (bag for bag in bags if bag not in known and bag.fcurves and not cast.claimants(bag))
        if names := [slot_of(it).name_display for it in idle if slot_of(it).target_id_type in ("OBJECT", "ARMATURE")]:
            report.warn(
                f"'{take.action.name}' has slots that no object is known to play, so they are left out: "
                f"{listed(names)}. Give each the name of its object."
            )


def _warn_of_strays(rig: Object, actions: Sequence[bpy.types.Action], report: Report) -> None:
    """An action whose bones were all renamed is nobody's."""
    others = [action for action in bpy.data.actions if action not in actions and action.users]
    bones = set().union(*map(bone_names, bpy.data.objects)) if others else set()
    for action in others:
        named = sorted({name for bag in all_channels(action) for name in keyed_bones(bag)})
        if named and bones.isdisjoint(named):
            report.warn(
                f"'{action.name}' is left out: its curves are for {listed(named)}, and '{rig.name}' has no such bone. "
                "If a bone was renamed, rename it in the action's channels too."
            )
