"""A model may be hidden as a whole, so that only its crowd shows. It is then read as if it weren't."""

from bpy.types import Object

from .export import settings_of
from .rigs import drawn_of
from .visibility import never_renders


def drawn_or_hidden(rig: Object) -> list[Object]:
    """`drawn_of`, or if nothing shows, the meshes that are hidden the least. So spare props stay out where possible."""
    if drawn := drawn_of(rig):
        return drawn
    depths = {obj: _depth(obj) for obj in drawn_of(rig, left_out=True) if settings_of(obj).export_mesh}
    return [obj for obj, depth in depths.items() if depth == min(depths.values())]


def _depth(obj: Object) -> tuple[bool, bool, bool]:
    return never_renders(obj), obj.hide_viewport, obj.hide_get()
