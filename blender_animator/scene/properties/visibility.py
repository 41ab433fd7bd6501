"""Which objects are seen in the viewport, and which in renders."""

import bpy
from bpy.types import Collection, FCurve, Object

from ..versions import all_channels, channels_in_use, players_of, slot_names
from .relations import reached

HIDING = ("hide_render", "hide_viewport")


def is_shown(obj: Object) -> bool:
    """In the view layer, now or in some clip. Local View and filters don't count, though `visible_get` heeds them."""
    if obj.visible_get():
        return True
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        if obj in layer.collection.objects.values():
            return not (obj.hide_viewport or obj.hide_get()) or bool(visibility_curves(obj))
        layers += [it for it in layer.children if not (it.exclude or it.hide_viewport or it.collection.hide_viewport)]
    return False


def visibility_curves(obj: Object) -> list[FCurve]:
    """The drivers that hide it, and the curves that do in its own actions and in any slot that is named after it."""
    data = obj.animation_data
    if not data:
        return []
    known_as = getattr(data, "last_slot_identifier", None)
    bags = [bag for action in bpy.data.actions for bag in all_channels(action)] if known_as is not None else []
    bags = [bag for bag in bags if bag.slot.identifier == known_as or slot_names(obj, bag)]
    sets = [data.drivers, *(bag.fcurves for bag in {*bags, *map(channels_in_use, players_of(data))} if bag)]
    return [curve for curves in sets for path in HIDING if (curve := curves.find(path)) and not curve.mute]


def never_renders(obj: Object) -> bool:
    """As with cages and hit boxes."""
    if not obj.visible_camera or (obj.hide_render and not visibility_curves(obj)):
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
