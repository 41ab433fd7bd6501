"""A copy of a character that plain keys on its deform bones can move."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..properties.cast import Cast
from ..properties.export import settings_of
from ..properties.rigs import followers_of


def is_driven(rig: Object) -> bool:
    """Whether something other than keys poses its bones."""
    drivers = rig.animation_data.drivers if rig.animation_data else ()
    constraints = (constraint for bone in rig.pose.bones for constraint in bone.constraints)
    return any(it.data_path.startswith("pose.bones") for it in drivers) or any(it.enabled for it in constraints)


def puppet_of(rig: Object, name: str) -> Object:
    """The rig at rest without constraints, drivers or actions. The copies of its objects share their meshes."""
    controls = Cast(rig).controls
    copies = {obj: obj.copy() for obj in dict.fromkeys([rig, *followers_of(rig)]) if obj not in controls}
    for copy in copies.values():
        bpy.context.scene.collection.objects.link(copy)
    for original, copy in copies.items():
        _follow_copies(original, copy, copies)
    puppet = copies[rig]
    puppet.name, puppet.data = name, rig.data.copy()
    puppet.animation_data_clear()
    puppet.constraints.clear()
    settings_of(puppet).clips.clear()
    settings_of(puppet).graph = None
    for bone in puppet.pose.bones:
        bone.matrix_basis = Matrix()
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    return puppet


def _follow_copies(original: Object, copy: Object, copies: dict[Object, Object]) -> None:
    if original.parent in copies:
        copy.parent = copies[original.parent]  # which resets the next three
        copy.parent_type, copy.parent_bone = original.parent_type, original.parent_bone
        copy.matrix_parent_inverse = original.matrix_parent_inverse
    for holder, field in [*((it, "object") for it in copy.modifiers), *((it, "target") for it in copy.constraints)]:
        if getattr(holder, field, None) in copies:
            setattr(holder, field, copies[getattr(holder, field)])
