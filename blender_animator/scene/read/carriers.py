"""What carries an object along, apart from any skinning."""

from typing import Literal, NamedTuple

from bpy.types import Object

from ..properties.rigs import ancestors_of


class Carrier(NamedTuple):
    kind: Literal["WORLD", "RIG", "BONE", "OBJECT"]  # OBJECT: it moves by itself, so it has to be watched
    name: str = ""


WORLD, RIG = Carrier("WORLD"), Carrier("RIG")


def carrier_of(obj: Object, rig: Object) -> Carrier:
    for link in (obj, *ancestors_of(obj)):
        if moves_by_itself(link):
            break
        if link.parent == rig and link.parent_type == "BONE" and link.parent_bone in rig.pose.bones:
            return Carrier("BONE", link.parent_bone)
        if not hangs_rigidly(link):
            break
        if link.parent == rig:
            return RIG
    else:
        return WORLD
    return Carrier("OBJECT", obj.name_full)


def bones_behind(obj: Object, rig: Object) -> list[str]:
    """The bones that the object or its parents hang from or are constrained to, nearest first."""
    names = []
    for link in (obj, *ancestors_of(obj)):
        if link == rig:
            break
        targets = [target for each in link.constraints for target in getattr(each, "targets", [each])]
        names += [getattr(each, "subtarget", "") for each in targets if getattr(each, "target", None) == rig]
        if link.parent == rig and link.parent_type == "BONE":
            names.append(link.parent_bone)
    return [name for name in names if name in rig.pose.bones]


def hangs_rigidly(obj: Object) -> bool:
    """Whether it follows its parent's matrix alone: not a bone, a vertex or a path."""
    return not obj.parent or (obj.parent_type in ("OBJECT", "ARMATURE") and obj.parent.type != "CURVE")


def has_constraints(obj: Object) -> bool:
    return bool(obj.constraints or obj.rigid_body)


def moves_by_itself(obj: Object) -> bool:
    data = obj.animation_data
    playing = data and (data.action or data.drivers or (data.use_nla and any(not t.mute for t in data.nla_tracks)))
    return bool(playing) or has_constraints(obj)
