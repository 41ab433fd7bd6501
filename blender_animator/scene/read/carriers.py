"""What carries an object along, apart from any skinning."""

from collections.abc import Container, Iterator
from typing import Any, Literal, NamedTuple

from bpy.types import Object

from ..properties.relations import CARRYING, ancestors_of, moves_object, reached, targets_of
from ..versions import playing_fcurves


class Carrier(NamedTuple):
    kind: Literal["WORLD", "RIG", "BONE", "OBJECT"]  # OBJECT: it moves by itself, so it has to be watched
    name: str = ""
    armature: str = ""  # of a bone that isn't the rig's own

    @classmethod
    def of(cls, obj: Object) -> "Carrier":
        return cls("OBJECT", obj.name_full)


WORLD, RIG = Carrier("WORLD"), Carrier("RIG")


def carrier_of(obj: Object, rig: Object, driven: Container[object] = ()) -> Carrier:
    """`driven` holds the objects that some clip moves through a slot."""
    for link in (obj, *ancestors_of(obj)):
        if link == rig:
            return RIG
        if link in driven or moves_by_itself(link):
            break
        if link.parent == rig and link.parent_type == "BONE" and link.parent_bone in rig.pose.bones:
            return Carrier("BONE", link.parent_bone)
        if not hangs_rigidly(link) or (link.parent and link.parent.pose and link.parent != rig):
            break
    else:
        return WORLD
    return Carrier.of(obj)


def carriers_behind(obj: Object, rig: Object) -> list[Carrier]:
    """The objects and bones that the object hangs from or is constrained to, however indirectly. Nearest first."""
    found = []
    for link in reached([obj], lambda link: (holder for holder, _ in _ties(link) if holder != rig)):
        found += [Carrier.of(link)] * (link != obj)
        for holder, bone in _ties(link):
            if holder.pose and bone in holder.pose.bones:
                found.append(Carrier("BONE", bone, "" if holder == rig else holder.name_full))
                found += [Carrier("BONE", name) for name in _copying(rig, holder, bone)]
    return found


def _ties(obj: Object) -> Iterator[tuple[Object, str]]:
    """Each object that it is tied to, with the bone there if there is one. An armature's root bones count too."""
    roots: list[Any] = [bone for bone in obj.pose.bones if not bone.parent] if obj.pose else []
    ties = [
        (constraint.type in CARRYING, holder, getattr(each, "subtarget", ""))
        for owner in [obj, *roots]
        for constraint in owner.constraints
        for each in getattr(constraint, "targets", [constraint])
        if (holder := getattr(each, "target", None)) and holder != obj
    ]
    yield from ((holder, bone) for carries, holder, bone in ties if carries)
    if obj.parent:
        yield obj.parent, obj.parent_bone if obj.parent_type == "BONE" else ""
    yield from ((holder, bone) for carries, holder, bone in ties if not carries)


def _copying(rig: Object, control: Object, name: str) -> Iterator[str]:
    """The rig's bones that are constrained to that bone of a control rig."""
    for bone in rig.pose.bones if rig.pose and control != rig else ():
        if any(getattr(each, "subtarget", "") == name and control in targets_of(each) for each in bone.constraints):
            yield bone.name


def bones_behind(obj: Object, rig: Object) -> list[str]:
    """The rig's own bones among the `carriers_behind`."""
    return [each.name for each in carriers_behind(obj, rig) if each.kind == "BONE" and not each.armature]


def hangs_rigidly(obj: Object) -> bool:
    """Whether it follows its parent's matrix alone: not a bone, a vertex or a path."""
    return not obj.parent or (obj.parent_type in ("OBJECT", "ARMATURE") and obj.parent.type != "CURVE")


def has_constraints(obj: Object) -> bool:
    return bool(obj.constraints or obj.rigid_body)


def moves_by_itself(obj: Object) -> bool:
    data = obj.animation_data
    curves = [*playing_fcurves(data), *data.drivers] if data else []
    return moves_object(curves) or has_constraints(obj)
