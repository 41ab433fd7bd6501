"""Which objects are seen in the viewport, and which in renders."""

import bpy
from bpy.types import Collection, Object

from ..versions import playing_fcurves
from .relations import reached


def is_shown(obj: Object) -> bool:
    """In the view layer. One viewport's Local View or filter doesn't count, though `visible_get` heeds it."""
    if obj.visible_get():
        return True
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        if obj in layer.collection.objects.values():
            return not (obj.hide_viewport or obj.hide_get())
        layers += [it for it in layer.children if not (it.exclude or it.hide_viewport or it.collection.hide_viewport)]
    return False


def has_animated_visibility(obj: Object) -> bool:
    data = obj.animation_data
    curves = [*playing_fcurves(data), *data.drivers] if data else []
    return any(curve.data_path in ("hide_render", "hide_viewport") and not curve.mute for curve in curves)


def never_renders(obj: Object) -> bool:
    """As with cages and hit boxes."""
    if not obj.visible_camera or (obj.hide_render and not has_animated_visibility(obj)):
        return True
    rendered = reached([bpy.context.scene.collection], _rendered_children)
    hidden = any(collection.hide_render for collection in bpy.data.collections)
    return hidden and not any(collection in rendered for collection in obj.users_collection)


def _rendered_children(collection: Collection) -> list[Collection]:
    return [child for child in collection.children if not child.hide_render]


def is_drawable(obj: Object) -> bool:
    """Whether it is a mesh or holds a collection's. What its parent puts on vertices or faces is drawn only there."""
    if obj.parent and obj.parent.type == "MESH" and obj.parent.instance_type in ("VERTS", "FACES"):
        return False
    return obj.type == "MESH" or (obj.instance_type == "COLLECTION" and obj.instance_collection is not None)
