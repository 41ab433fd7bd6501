"""What a previewed character meets in the scene: a curve to follow, and triangles to collide with."""

import bpy
import numpy as np
from bpy.types import Object, Spline

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ..columns import column
from ..properties.locomotion.settings import locomotion_settings

SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_SAMPLES = 48  # between two control points


def in_scene(obj: Object | None) -> bool:
    """A deleted object lives on while a setting points at it."""
    return obj is not None and bpy.context.scene in obj.users_scene


def obstacle_triangles(rig: Object) -> Floats:
    """The collision objects after their modifiers, in world space, shape (count, 3, 3)."""
    obstacles = [item.object for item in locomotion_settings(rig).preview.obstacles if in_scene(item.object)]
    return np.concatenate([np.zeros((0, 3, 3)), *(_triangles(obj) for obj in obstacles if obj.type in SOLID_TYPES)])


def _triangles(obj: Object) -> Floats:
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    if mesh is None:
        return np.zeros((0, 3, 3))
    points, corners = column(mesh.vertices, "co", 3), column(mesh.loop_triangles, "vertices", 3, dtype=np.int32)
    evaluated.to_mesh_clear()
    return _in_world(evaluated, points)[corners]


def path_of(curve: Object | None) -> tuple[Floats, bool]:
    """World points (count, 3) along the curve's first spline, whatever its bevel, and whether it is closed."""
    if curve is None or not in_scene(curve) or curve.type != "CURVE":
        raise AnimatorError("There is no curve to follow. Add one to the scene, and choose it under Locomotion.")
    splines = curve.data.splines  # type: ignore[union-attr]
    spline = next((it for it in splines if len(it.points) + len(it.bezier_points) > 1), None)
    if spline is None or len(points := _sampled(spline)) < 2:
        raise AnimatorError(f"The curve '{curve.name}' has no two points to walk between. Add points in Edit Mode.")
    return _in_world(curve, points), spline.use_cyclic_u


def _in_world(obj: Object, points: Floats) -> Floats:
    world = np.array(obj.matrix_world, float)
    return points @ world[:3, :3].T + world[:3, 3]


def _sampled(spline: Spline) -> Floats:
    """Blender evaluates a bare copy, outside the user's file, where no bevel, fill or modifier adds vertices."""
    is_bezier = spline.type == "BEZIER"
    shape = ("co", "handle_left", "handle_right") if is_bezier else ("co",)
    with bpy.data.temp_data() as data:  # type: ignore[attr-defined]
        curve = data.curves.new("Path", "CURVE")
        curve.dimensions = "3D"
        copy = curve.splines.new(spline.type)
        originals, copies = (it.bezier_points if is_bezier else it.points for it in (spline, copy))
        copies.add(len(originals) - 1)
        for original, point in zip(originals, copies, strict=True):
            for name in shape:
                setattr(point, name, getattr(original, name))
        for name in ("use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u"):
            setattr(copy, name, getattr(spline, name))
        copy.resolution_u = _SAMPLES
        return np.array([vertex.co for vertex in data.objects.new("Path", curve).to_mesh().vertices]).reshape(-1, 3)
