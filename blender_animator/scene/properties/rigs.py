"""What belongs to a character: its rig, meshes and actions. Nothing here writes, so draw code may call it."""

from collections.abc import Sequence

import bpy
from bpy.types import Action, Bone, Context, Object

from ..marks import FILE_ORDER, engine_name
from ..versions import all_channels, channels_of, keyed_bones, players_of, slot_names
from .cast import Cast, has_skin
from .export import settings_of
from .relations import ancestors_of, deformers_of, holders_of, is_helper, reached
from .visibility import is_drawable, is_shown, never_renders


def find_rig(context: Context) -> Object | None:
    """The active armature, or the armature of the active object, or the scene's only one."""
    active = context.view_layer.objects.active
    if active and (rig := armature_of(active)):
        return character_of(rig)
    rigs = [obj for obj in context.scene.objects if obj.type == "ARMATURE"]
    if len(rigs) > 1:  # a metarig or a leftover beside the character is no candidate
        rigs = [rig for rig in rigs if meshes_of(rig)]
        rigs = [rig for rig in rigs if outermost(rig) == rig]
    return rigs[0] if len(rigs) == 1 else None


def character_of(armature: Object) -> Object:
    """The skinned rig that it controls, or that holds it and plays the same action. Or else `armature` itself."""
    holder, settings = outermost(armature), settings_of(armature)
    own, theirs = (getattr(obj.animation_data, "action", None) for obj in (armature, holder))
    return _posed_by(holder if own and own == theirs and not (settings.directory or settings.clips) else armature)


def _posed_by(armature: Object) -> Object:
    """The skinned rig, if `armature` is its control rig, or else `armature`."""
    others = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and obj != armature)
    posed = [obj for obj in others if armature in Cast(obj).controls and meshes_of(obj)]
    return posed[0] if len(posed) == 1 and not has_skin(armature) else armature


def outermost(rig: Object) -> Object:
    """The skinned rig that holds it, as a hand does a bow, or else `rig`."""
    return [rig, *(obj for obj in reached([rig], holders_of) if obj.type == "ARMATURE" and has_skin(obj))][-1]


def find_model(context: Context) -> Object | None:
    """What an export is about: a rig, or the topmost parent of the active object as a model without one."""
    active = context.view_layer.objects.active
    if active and not armature_of(active):
        *_, root = active, *ancestors_of(active)
        if drawn_of(root, left_out=True):
            return root
    return find_rig(context)


def find_animated(context: Context) -> Object | None:
    """The model whose clips are shown: a rig, or objects that actions move."""
    model = find_model(context)
    return model if model and not model.pose and actions_of(model, left_out=True) else find_rig(context)


def armature_of(obj: Object) -> Object | None:
    for member in (obj, *ancestors_of(obj)):
        if member.type == "ARMATURE":
            return member
        if rig := next(deformers_of(member), None):
            return rig
    return next((holder for holder in reached([obj], holders_of) if holder.type == "ARMATURE"), None)


def followers_of(rig: Object, hidden: bool = False) -> list[Object]:
    """The visible objects that follow the rig, and the rig if it is visible, by name. With `hidden`, all of them."""
    return sorted((obj for obj in Cast(rig).followers if hidden or is_shown(obj)), key=lambda obj: obj.name_full)


def is_imported(item: Object | Bone) -> bool:
    """Whether it was a bone in a .mesh file."""
    return item.get(FILE_ORDER) is not None


def drawn_of(rig: Object, left_out: bool = False) -> list[Object]:
    """The model's meshes and collection instances. With `left_out`, also the unticked, hidden and never rendered."""
    drawn = list(filter(is_drawable, followers_of(rig, hidden=left_out)))
    if left_out:
        return drawn
    ticked = [obj for obj in drawn if settings_of(obj).export_mesh]
    return [obj for obj in ticked if not never_renders(obj)] or ticked  # where nothing renders, nothing is a cage


def meshes_of(rig: Object, left_out: bool = False) -> list[Object]:
    """The mesh objects among `drawn_of`."""
    return [obj for obj in drawn_of(rig, left_out) if obj.type == "MESH"]


def actions_of(rig: Object, left_out: bool = False) -> list[Action]:
    """The rig's actions in clip order, the unlisted last. With `left_out`, also the unticked and the helpers."""
    listed = {clip.action: clip.export for clip in settings_of(rig).clips if clip.action}
    found = animating(rig, [action for action in bpy.data.actions if action not in listed])
    if found and not left_out:
        helpers = Cast(rig).helpers
        found = [action for action in found if not is_helper(action, helpers)]
    return [action for action, export in listed.items() if export or left_out] + found


def actions_by_clip(rig: Object) -> dict[str, Action]:
    """All of the rig's actions by their clip names, the unticked ones too."""
    return {clip_name(action): action for action in actions_of(rig, left_out=True)}


def animating(rig: Object, actions: Sequence[Action]) -> list[Action]:
    """Those of `actions` that are the rig's even without being listed in its clips."""
    if not actions:
        return []
    cast = Cast(rig)
    leads = [obj for obj in cast.leads if obj.pose]
    armatures = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and obj not in leads]
    others = [obj for obj in armatures if obj.data != rig.data]
    rivals = [_Owner(obj, [clip.action for clip in settings_of(obj).clips]) for obj in others]
    owners = [_Owner(obj, ()) for obj in leads]

    def leads_play(action: Action) -> bool:
        return any(_animates(action, owner, rivals) for owner in owners)

    if any(leads_play(action) and not is_helper(action, cast.helpers) for action in bpy.data.actions):
        return [action for action in actions if leads_play(action) or cast.is_facial(action)]
    # With no actions of its own, the model's clips are those of its IK targets and its moving parts.
    return [action for action in actions if leads_play(action) or moves_members(cast, action)]


def moves_members(cast: Cast, action: Action) -> bool:
    """Whether the action is known to be for an object that the model's meshes follow."""
    return not cast.movers.isdisjoint(
        owner for bag in all_channels(action) if bag.fcurves for owner in cast.claimants(bag)
    )


class _Owner:
    """An armature that actions may belong to."""

    def __init__(self, rig: Object, listed: Sequence[Action]) -> None:
        self.rig = rig
        self.bones = set(rig.data.bones.keys())  # type: ignore[union-attr]
        self._used = set(listed)
        if data := rig.animation_data:
            self._used |= {player.action for player in players_of(data)}

    def claims(self, action: Action) -> bool:
        channels = channels_of(action, self.rig)
        return channels is not None and (action in self._used or slot_names(self.rig, channels))


def _animates(action: Action, owner: _Owner, rivals: list[_Owner]) -> bool:
    channels = channels_of(action, owner.rig)
    if channels is None or not channels.fcurves:
        return False
    keys_bones = not owner.bones.isdisjoint(keyed_bones(channels))
    if keys_bones and not rivals:
        return True
    if owner.claims(action):
        return keys_bones or next(keyed_bones(channels), None) is None
    if not keys_bones:
        return False
    # A bare armature that holds the action is usually left over from importing it for this character.
    if any(rival.claims(action) and (meshes_of(rival.rig) or not meshes_of(owner.rig)) for rival in rivals):
        return False
    keyed = set(keyed_bones(channels))
    return all(len(keyed & rival.bones) <= len(keyed & owner.bones) for rival in rivals)


def clip_name(action: Action) -> str:
    """The clip's name in engine files. No two actions of one rig share it."""
    name = engine_name(action)
    if name != action.name or action.library:
        namesakes = [other for other in bpy.data.actions if other != action and engine_name(other) == name]
        rigs = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"] if namesakes else []
        for actions in (actions_of(rig, left_out=True) for rig in rigs):
            rivals = [other for other in namesakes if other in actions] if action in actions else []
            if any(other.name_full == name or other.name_full < action.name_full for other in rivals):
                return action.name_full
    return name or action.name
