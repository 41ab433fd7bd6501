"""Masks, locomotion and export settings name bones. This keeps those names right when a bone is renamed.

Blender gives a bone no lasting identity, so each bone that a setting names is marked with the name that it had then.
"""

from collections.abc import Iterator
from inspect import get_annotations
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, PropertyGroup

from ..marks import KNOWN_AS

Link = tuple[Any, str]  # a group of settings, and its property that names a bone


def names_a_bone(_owner: Any, _context: Any) -> None:
    """The `update` of every text property that holds a bone's name. That is also how they are told from other text."""
    for rig in _rigs():
        _mark(rig)


@persistent
def follow_renames(*_: object) -> None:
    for rig in _rigs():
        bones = _bones_of(rig)
        changed = [bone for bone in bones if bone.get(KNOWN_AS, bone.name) != bone.name]
        # A duplicated bone has its original's mark.
        kept = {bone.name for bone in bones if bone.get(KNOWN_AS) == bone.name} if changed else set()
        renames = {bone[KNOWN_AS]: bone.name for bone in changed if bone[KNOWN_AS] not in kept}
        for bone in changed:
            del bone[KNOWN_AS]
        if renames:
            _rename(rig.data, renames)
        _mark(rig)


@persistent
def follow_armature_edits(_scene: object, graph: Depsgraph) -> None:
    if graph.id_type_updated("ARMATURE"):
        follow_renames()


def _rigs() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and not obj.data.library]


def _bones_of(rig: Any) -> Any:
    return rig.data.edit_bones if rig.data.is_editmode else rig.data.bones


def _mark(rig: Object) -> None:
    bones = _bones_of(rig)
    for owner, name in (*_links_in(rig), *_links_in(_graph_of(rig))):
        if (bone := bones.get(getattr(owner, name))) and bone.get(KNOWN_AS) is None:
            bone[KNOWN_AS] = bone.name


def _rename(armature: Any, renames: dict[str, str]) -> None:
    rigs = [rig for rig in _rigs() if rig.data == armature]
    changes = [(link, renames) for rig in rigs for link in _links_in(rig)]
    for graph in set(map(_graph_of, rigs)) - {None}:
        # A graph that is shared keeps a name for as long as another of its rigs has that bone.
        others = [_bones_of(rig) for rig in _rigs() if rig not in rigs and _graph_of(rig) == graph]
        free = {old: new for old, new in renames.items() if not any(old in bones for bones in others)}
        changes += [(link, free) for link in _links_in(graph)]
    for (owner, name), names in changes:
        if new := names.get(getattr(owner, name)):
            setattr(owner, name, new)


def _graph_of(rig: Any) -> Any:
    return rig.blender_animator.graph if rig.is_property_set("blender_animator") else None


def _links_in(owner: Any) -> Iterator[Link]:
    """Through all of our settings that are stored on it."""
    if owner is None:
        return
    declared = {name: it for cls in type(owner).__mro__ for name, it in get_annotations(cls).items()}
    for each in (it for it in owner.bl_rna.properties if it.is_runtime and owner.is_property_set(it.identifier)):
        name = each.identifier
        if each.type == "STRING" and getattr(declared.get(name), "keywords", {}).get("update") is names_a_bone:
            yield owner, name
        elif each.type in ("POINTER", "COLLECTION") and isinstance(each.fixed_type, PropertyGroup):
            for group in getattr(owner, name) if each.type == "COLLECTION" else [getattr(owner, name)]:
                yield from _links_in(group)
