"""What belongs to a character: its rig, meshes and actions. Nothing here writes, so draw code may call it."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import Action, Bone, Context, Object

from ..marks import FILE_ORDER, engine_name
from ..versions import channels_of, keyed_bones, slot_names
from .export import settings_of


def find_rig(context: Context) -> Object | None:
    """The active armature, or the armature of the active object, or the scene's only one."""
    active = context.view_layer.objects.active
    if active and (rig := armature_of(active)):
        return rig
    rigs = [obj for obj in context.scene.objects if obj.type == "ARMATURE"]
    if len(rigs) > 1:  # a metarig or a leftover beside the character is no candidate
        rigs = [rig for rig in rigs if meshes_of(rig)]
    return rigs[0] if len(rigs) == 1 else None


def find_model(context: Context) -> Object | None:
    """What an export is about: a rig, or the topmost parent of the active object as a static model."""
    active = context.view_layer.objects.active
    if active and not armature_of(active):
        *_, root = active, *ancestors_of(active)
        if meshes_of(root, left_out=True):
            return root
    return find_rig(context)


def armature_of(obj: Object) -> Object | None:
    for member in (obj, *ancestors_of(obj)):
        if member.type == "ARMATURE":
            return member
        if rig := next(_deformers(member), None):
            return rig
    return None


def ancestors_of(obj: Object) -> Iterator[Object]:
    while obj := obj.parent:
        yield obj


def _deformers(obj: Object) -> Iterator[Object]:
    return (m.object for m in obj.modifiers if isinstance(m, bpy.types.ArmatureModifier) and m.object)


def followers_of(rig: Object) -> list[Object]:
    """The visible objects that descend from the rig or are deformed by it, and the rig if it is visible, by name."""
    followers = (
        obj for obj in bpy.context.scene.objects if obj == rig or rig in ancestors_of(obj) or rig in _deformers(obj)
    )
    return sorted(filter(_is_shown, followers), key=lambda obj: obj.name_full)


def _is_shown(obj: Object) -> bool:
    """In the view layer. One viewport's Local View or filter doesn't count, though `visible_get` heeds it."""
    if obj.visible_get():
        return True
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        if obj in layer.collection.objects.values():
            return not (obj.hide_viewport or obj.hide_get())
        layers += [it for it in layer.children if not (it.exclude or it.hide_viewport or it.collection.hide_viewport)]
    return False


def is_imported(item: Object | Bone) -> bool:
    """Whether it was a bone in a .mesh file."""
    return item.get(FILE_ORDER) is not None


def meshes_of(rig: Object, left_out: bool = False) -> list[Object]:
    """The model's mesh objects. With `left_out`, also those that the user has unticked."""
    return [obj for obj in followers_of(rig) if obj.type == "MESH" and (left_out or settings_of(obj).export_mesh)]


def actions_of(rig: Object, left_out: bool = False) -> list[Action]:
    """The rig's actions in clip order; those not yet listed come last. With `left_out`, also the unticked ones."""
    if rig.type != "ARMATURE":
        return []
    listed = {clip.action: clip.export for clip in settings_of(rig).clips if clip.action}
    unlisted = [action for action in bpy.data.actions if action not in listed]
    return [action for action, export in listed.items() if export or left_out] + animating(rig, unlisted)


def actions_by_clip(rig: Object) -> dict[str, Action]:
    """All of the rig's actions by their clip names, the unticked ones too."""
    return {clip_name(action): action for action in actions_of(rig, left_out=True)}


def animating(rig: Object, actions: Sequence[Action]) -> list[Action]:
    """Those of `actions` that are the rig's even without being listed in its clips."""
    if not actions:
        return []
    owner = _Owner(rig, ())
    others = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and obj.data != rig.data)
    rivals = [_Owner(obj, [clip.action for clip in settings_of(obj).clips]) for obj in others]
    return [action for action in actions if _animates(action, owner, rivals)]


class _Owner:
    """An armature that actions may belong to."""

    def __init__(self, rig: Object, listed: Sequence[Action]) -> None:
        self.rig = rig
        self.bones = set(rig.data.bones.keys())  # type: ignore[union-attr]
        self._used = set(listed)
        if data := rig.animation_data:
            self._used |= {data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)}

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
