"""The properties in Blender that become named curves: shape keys, keyed custom properties and visibility."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, FCurve, Key, Object

from .. import marks
from ..properties.cast import resolves
from ..properties.relations import influencing, reached
from ..properties.visibility import visibility_curves
from ..versions import playing_fcurves, split_bone_path
from .action_ranges import ActionRange

Property = tuple[ID, str]  # an owner, and a data path from it


class Role(IntEnum):
    """Of several with one name, the first kind keeps it."""

    SHAPE = 0
    PROPERTY = 1
    HIDING = 2


@dataclass(frozen=True)
class Source:
    """One number that may be animated."""

    role: Role
    owner: ID
    path: str
    name: str
    holder: str  # what tells it from a namesake: its object or its bone
    index: int | None = None  # in an array

    @property
    def identity(self) -> tuple[str, str, str, int | None]:
        """Holds no Blender data, so it outlasts undo."""
        return self.owner.id_type, self.owner.name_full, self.path, self.index

    def value(self, graph: Depsgraph) -> float:
        value: Any = self.owner.evaluated_get(graph).path_resolve(self.path)
        return float(value if self.index is None else value[self.index])

    def among(self, curves: Iterable[FCurve]) -> FCurve | None:
        own = (it for it in curves if it.data_path == self.path and it.array_index == (self.index or 0))
        return next(filter(is_playing, own), None)

    @cached_property
    def inputs(self) -> list[Property]:
        """What its driver reads, and what the drivers of those read."""
        return reached([(self.owner, self.path)], _read_by_driver)[1:]

    @cached_property
    def is_driven(self) -> bool:
        return self.among(_drivers_of(self.owner)) is not None


def is_playing(curve: FCurve) -> bool:
    return not (curve.mute or (curve.group and curve.group.mute) or (curve.is_empty and not curve.driver))


def keys_behind(obj: Object) -> list[Key]:
    """Its own shape keys, and those of what it follows, as eyebrows do a face."""
    return [it for it in influencing([obj]) if isinstance(it, Key)] if bpy.data.shape_keys else []


def shape_sources(objects: Sequence[Object]) -> list[Source]:
    holders = {key: obj for obj in objects for key in keys_behind(obj)}
    holders |= {key: obj for obj in objects[::-1] if (key := getattr(obj.data, "shape_keys", None))}
    return [
        Source(Role.SHAPE, key, block.path_from_id("value"), block.name, marks.engine_name(obj))
        for key, obj in holders.items()
        for block in key.key_blocks
        if key.use_relative and block != key.reference_key and not block.mute
    ]


def hiding_sources(objects: Sequence[Object]) -> list[Source]:
    return [
        Source(Role.HIDING, obj, path, marks.engine_name(obj), obj.name_full)
        for obj in objects
        for path in sorted({curve.data_path for curve in visibility_curves(obj)})
    ]


def property_sources(rig: Object, takes: Sequence[ActionRange]) -> list[Source]:
    keyed = {(owner, it) for take in takes for owner, paths in take.paths.items() for it in paths if it[-1:] == "]"}
    if any(take.roles is None for take in takes):
        keyed |= {(rig, it.data_path) for it in playing_fcurves(rig.animation_data) if it.data_path[-1:] == "]"}
    sources = []
    for owner, path in sorted(keyed, key=lambda it: (it[0] != rig, it[0].name_full, it[1])):
        if path.endswith('"]') and not path.startswith("modifiers[") and resolves(owner, path):
            struct, name = split_property(owner, path)
            value, holder = owner.path_resolve(path), getattr(struct, "name", owner.name)
            if isinstance(value, int | float):
                sources.append(Source(Role.PROPERTY, owner, path, name, holder))
            elif hasattr(value, "__len__") and not isinstance(value, str | bpy.types.bpy_struct):
                sources += [Source(Role.PROPERTY, owner, path, f"{name}[{i}]", holder, i) for i in range(len(value))]
    return sources


def split_property(owner: ID, path: str) -> tuple[Any, str]:
    """What holds the property, and its name there."""
    is_custom = path.endswith('"]')
    split = path.rfind('["' if is_custom else ".")
    name = bpy.utils.unescape_identifier(path[split + 2 : -2]) if is_custom else path[split + 1 :]
    return (owner.path_resolve(path[:split]) if split > 0 else owner), name


def driving_properties(owners: Iterable[ID]) -> set[Property]:
    """All that the owners' drivers read."""
    return {read for owner in owners for curve in _drivers_of(owner) for read in _read_by(curve)}


def driving_bone(source: Source, rig: Object) -> str | None:
    """The first of the rig's bones whose transform drives it."""
    bones = (split_bone_path(path) for owner, path in source.inputs if owner == rig)
    return next((bone for bone, rest in bones if bone and not rest.startswith("[")), None)


def _drivers_of(owner: ID) -> list[FCurve]:
    data = getattr(owner, "animation_data", None)
    return list(data.drivers) if data else []


def _read_by_driver(driven: Property) -> Iterator[Property]:
    return (read for curve in _drivers_of(driven[0]) if curve.data_path == driven[1] for read in _read_by(curve))


def _read_by(curve: FCurve) -> Iterator[Property]:
    """A transform is given as its bone's path."""
    for variable in curve.driver.variables if is_playing(curve) else ():
        for target in (target for target in variable.targets if target.id):
            if variable.type != "SINGLE_PROP":
                yield target.id, f'pose.bones["{bpy.utils.escape_identifier(target.bone_target)}"]'
            elif target.data_path and resolves(target.id, target.data_path):
                struct, _ = split_property(target.id, target.data_path)
                if isinstance(struct, bpy.types.ShapeKey):  # it may be reached through its object
                    yield struct.id_data, struct.path_from_id("value")
                else:
                    yield target.id, target.data_path
