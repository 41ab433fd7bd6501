"""Which objects move which. Nothing here writes, so draw code may call it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Action, FCurve, Object

from ..versions import all_channels, channels_in_use

T = TypeVar("T")

# Modifiers that make a mesh follow another object, each with the setting that names it.
BOUND = {"SURFACE_DEFORM": "target", "MESH_DEFORM": "object"}
_DEFORMING = {"ARMATURE": "object", "LATTICE": "object", "HOOK": "object", **BOUND}
CARRYING = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE")


def ancestors_of(obj: Object) -> Iterator[Object]:
    while obj := obj.parent:
        yield obj


def deformers_of(obj: Object) -> Iterator[Object]:
    return (m.object for m in obj.modifiers if isinstance(m, bpy.types.ArmatureModifier) and m.object)


def holders_of(obj: Object) -> Iterator[Object]:
    """What it follows directly: its parent, what deforms it, and what a constraint ties its place to."""
    if obj.parent:
        yield obj.parent
    for modifier in obj.modifiers:
        holder = getattr(modifier, _DEFORMING.get(modifier.type, ""), None)
        if holder and (modifier.type == "ARMATURE" or (modifier.show_viewport and getattr(modifier, "is_bound", True))):
            yield holder
    yield from _carrying(obj.constraints)
    if obj.pose:
        # A weapon's rig is held by its root bone. A rig that copies more than that is another character.
        held = [(bone, holder) for bone in obj.pose.bones for holder in _carrying(bone.constraints) if holder != obj]
        yield from {holder for _, holder in held} - {holder for bone, holder in held if bone.parent}


def _carrying(constraints: Iterable[Any]) -> Iterator[Object]:
    return (target for each in constraints if each.type in CARRYING and each.enabled for target in targets_of(each))


def targets_of(constraint: Any) -> list[Object]:
    targets = [getattr(each, "target", None) for each in getattr(constraint, "targets", [constraint])]
    return list(filter(None, [*targets, getattr(constraint, "pole_target", None)]))


def constraints_of(obj: Object) -> list[Any]:
    """Its own and its bones'."""
    return [each for owner in (obj, *(obj.pose.bones if obj.pose else ())) for each in owner.constraints]


def moves_object(curves: Iterable[FCurve]) -> bool:
    return any(curve.data_path.startswith(("location", "rotation_", "scale", "delta_")) for curve in curves)


def helper_channels() -> set[Any]:
    """Those that feed Action constraints."""
    constraints = (each for obj in bpy.data.objects for each in constraints_of(obj) if each.type == "ACTION")
    return {channels_in_use(each) for each in constraints} - {None}


def is_helper(action: Action, helpers: set[Any]) -> bool:
    """Whether all of it is among the `helper_channels`."""
    return bool(helpers) and bool(bags := all_channels(action)) and helpers.issuperset(bags)


def following(roots: Iterable[Object]) -> list[Object]:
    """`roots` and the scene's objects that follow them, however indirectly."""
    held = defaultdict(list)
    for obj in bpy.context.scene.objects:
        for holder in holders_of(obj):
            held[holder].append(obj)
    return reached(roots, held.__getitem__)


def influencing(roots: Iterable[ID]) -> list[ID]:
    """`roots` and all that their place or shape depends on."""
    return reached(roots, influences_of)


def influences_of(owner: Any) -> Iterator[Any]:
    data = getattr(owner, "animation_data", None)
    for curve in data.drivers if data else ():
        yield from (target.id for variable in curve.driver.variables for target in variable.targets)
    yield getattr(owner, "shape_keys", None)
    if isinstance(owner, Object):
        yield from (owner.parent, owner.data)
        yield from (getattr(each, name, None) for each in owner.modifiers for name in ("object", "target"))
        yield from (target for each in constraints_of(owner) for target in targets_of(each))


def reached(roots: Iterable[T], neighbours: Callable[[T], Iterable[T | None]]) -> list[T]:
    """Nearest first."""
    found = list(dict.fromkeys(roots))
    seen: set[T | None] = {*found, None}
    for item in found:
        for other in neighbours(item):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
