"""Keeps our settings on library overrides whose library has none."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

_PREFIX = "blender_animator"


@persistent
def prepare_overrides(*_: object) -> None:
    """Call before saving. Blender 5 compares an override with its library then, and takes a group of settings that
    either side has never used for a replaced pointer, which it can't load again. Reading a group makes it exist.
    """
    for obj in bpy.data.objects:
        if obj.override_library and (reference := obj.override_library.reference):
            for name in _groups_of(obj):
                if name.startswith(_PREFIX):
                    _read_groups(getattr(obj, name))
                    _read_groups(getattr(reference, name))


def _read_groups(group: Any) -> None:
    for name in _groups_of(group):
        _read_groups(getattr(group, name))


def _groups_of(owner: Any) -> list[str]:
    pointers = (it for it in owner.bl_rna.properties if it.is_runtime and it.type == "POINTER")
    return [it.identifier for it in pointers if isinstance(it.fixed_type, bpy.types.PropertyGroup)]
