"""What a previewed character meets in the scene: a curve to follow, and triangles to collide with."""

import bpy
import numpy as np
from bpy.types import Object, Spline
from mathutils.geometry import interpolate_bezier

from ..model._arrays import Floats
from ..model._errors import AnimatorError
from ._locomotion_settings import locomotion_settings

SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_SAMPLES = 16  # between two control points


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
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    evaluated.to_mesh_clear()
    return _in_world(evaluated, points)[corners]


def path_of(curve: Object | None) -> tuple[Floats, bool]:
    """World points (count, 3) along the curve's first spline, whatever its bevel, and whether it is closed."""
    if curve is None or not in_scene(curve) or curve.type != "CURVE":
        raise AnimatorError("There is no curve to follow. Add one to the scene, and choose it under Locomotion.")
    splines = curve.data.splines  # type: ignore[union-attr]
    spline = next((it for it in splines if len(it.points) + len(it.bezier_points) > 1), None)
    if spline is None:
        raise AnimatorError(f"The curve '{curve.name}' has no two points to walk between. Add points in Edit Mode.")
    if spline.type == "BEZIER":
        points = _bezier(spline)
    else:
        controls = np.array([point.co for point in spline.points], float)
        points = _nurbs(spline, controls) if spline.type == "NURBS" else controls[:, :3]
    return _in_world(curve, points), spline.use_cyclic_u


def _in_world(obj: Object, points: Floats) -> Floats:
    world = np.array(obj.matrix_world, float)
    return points @ world[:3, :3].T + world[:3, 3]


def _bezier(spline: Spline) -> Floats:
    knots = list(spline.bezier_points)
    pairs = zip(knots, knots[1:] + knots[:1] * spline.use_cyclic_u, strict=False)
    pieces = [interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, _SAMPLES + 1)[1:] for a, b in pairs]
    return np.concatenate([[knots[0].co], *pieces], dtype=float)  # type: ignore[list-item]


def _nurbs(spline: Spline, controls: Floats) -> Floats:
    """`controls` (count, 4) end with their weight. Cox-de Boor over evenly spaced knots."""
    degree = min(spline.order_u, len(controls)) - 1
    if spline.use_cyclic_u:
        controls = np.concatenate([controls, controls[:degree]])
    knots = np.arange(len(controls) + degree + 1.0)
    if spline.use_endpoint_u and not spline.use_cyclic_u:
        knots = knots.clip(degree, len(controls))
    along = np.linspace(degree, len(controls) - 1e-9, _SAMPLES * len(controls))[:, None]
    basis = ((knots[:-1] <= along) & (along < knots[1:])).astype(float)
    for order in range(1, degree + 1):
        rise = (along - knots[:-order]) / np.maximum(knots[order:] - knots[:-order], 1)
        basis = rise[:, :-1] * basis[:, :-1] + (1 - rise[:, 1:]) * basis[:, 1:]
    weights = basis * np.maximum(controls[:, 3], 1e-6)
    return weights @ controls[:, :3] / weights.sum(axis=1, keepdims=True)
