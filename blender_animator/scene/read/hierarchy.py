"""Parents for the exported bones that follow the body, whatever the control rig does in between."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from bpy.types import Object, PoseBone

from .. import marks
from ..properties.rigs import is_imported

_LAYER = re.compile(r"^(?:DEF|ORG|MCH)[-_.]", re.IGNORECASE)
_JOINED = 0.02  # of a bone's length: a head this near another's tail continues that bone


def parents_of(rig: Object, names: Sequence[str]) -> dict[str, str | None]:
    """Each bone's parent among `names`. Parents come first, and imported bones keep the order of their file."""
    bones = [rig.pose.bones[name] for name in names]
    twins = _twins(rig, bones)
    parents: dict[str, str | None] = {}
    # Blender's own links are settled first, so that a guess never displaces one.
    for bone in sorted(bones, key=lambda bone: not (bone.parent and twins.get(bone.parent.name) == bone.parent.name)):
        free = (name for name in _candidates(rig, bone, twins) if bone.name not in _lineage(name, parents))
        parents[bone.name] = next(free, None)
    for bone in bones:
        if parents[bone.name] is None and not is_imported(bone.bone) and (bone.parent or bone.constraints):
            free = (name for name in _continued(bone, bones) if bone.name not in _lineage(name, parents))
            parents[bone.name] = next(free, None)

    ordered: dict[str, str | None] = {}
    for bone in sorted(bones, key=lambda bone: bone.bone.get(marks.FILE_ORDER, np.inf)):
        ordered |= {name: parents[name] for name in reversed(_lineage(bone.name, parents))}
    return ordered


def _lineage(name: str | None, parents: Mapping[str, str | None]) -> list[str]:
    line = []
    while name is not None:
        line.append(name)
        name = parents.get(name)
    return line


def _copied(bone: PoseBone, rig: Object) -> Iterator[str]:
    """The bones whose place it takes."""
    for each in bone.constraints:
        copies = each.type in ("COPY_TRANSFORMS", "COPY_LOCATION") and each.target == rig  # type: ignore[attr-defined]
        if copies and each.enabled and each.influence == 1 and each.owner_space != "LOCAL":
            yield each.subtarget  # type: ignore[attr-defined]


def _twins(rig: Object, bones: Sequence[PoseBone]) -> dict[str, str]:
    """The exported bone that each bone stands for: itself, its DEF namesake, or the one that copies it."""
    twins = {source: bone.name for bone in reversed(bones) for source in _copied(bone, rig)}
    stems = {_LAYER.sub("", bone.name): bone.name for bone in bones if bone.name[:3].upper() == "DEF"}
    for bone in rig.pose.bones:
        if twin := _LAYER.match(bone.name) and stems.get(_LAYER.sub("", bone.name)):
            twins[bone.name] = twin
    return twins | {bone.name: bone.name for bone in bones}


def _candidates(rig: Object, bone: PoseBone, twins: Mapping[str, str]) -> Iterator[str]:
    """Its ancestors, then the ancestors of the bones that stand for it. Its ORG twin knows the anatomy best."""
    bones = rig.pose.bones
    doubles = [bones[name] for name, twin in twins.items() if twin == bone.name != name and name in bones]
    original = [double for double in doubles if double.name[:3].upper() == "ORG"]
    direct = bone.parent and twins.get(bone.parent.name) == bone.parent.name
    for start in (bone,) if direct else (*original, bone, *doubles):
        yield from (twins[above.name] for above in start.parent_recursive if above.name in twins)


def _continued(bone: PoseBone, bones: Sequence[PoseBone]) -> Iterator[str]:
    """The bones that end where it begins, as a shin does at a foot that hangs from an IK control."""
    head, reach = bone.bone.head_local, _JOINED * bone.bone.length
    return (other.name for other in bones if (other.bone.tail_local - head).length < reach)
