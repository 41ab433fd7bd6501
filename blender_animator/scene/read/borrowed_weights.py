"""Weights for what has none of its own but rides on a skinned surface: bound meshes, and instances."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc
from mathutils.kdtree import KDTree

from ...model.arrays import Floats, Ints
from ...model.errors import Report
from ..columns import column
from ..properties.relations import BOUND, reached
from .weights import Weights, read_weights, skin_of

_TRACE = 1e-5  # a share below this is rounding


def bound_to(obj: Object) -> list[Object]:
    """The meshes that its Surface Deform and Mesh Deform modifiers follow."""
    bound = (each for each in obj.modifiers if each.type in BOUND and each.show_viewport and each.is_bound)  # type: ignore[attr-defined]
    return [target for each in bound if (target := getattr(each, BOUND[each.type])) and target.type == "MESH"]


def donor_of(obj: Object, rig: Object) -> Object | None:
    """The skinned mesh that moves it: itself, or one that it is bound to."""
    return next((each for each in reached([obj], bound_to) if each.type == "MESH" and skin_of(each, rig)), None)


def weights_near(points: Floats, donor: Object, rig: Object, graph: Depsgraph) -> Weights:
    """The donor's weights where its surface is nearest to each of `points` (count, 3), which are in the world."""
    evaluated = donor.evaluated_get(graph)
    mesh: bpy.types.Mesh = evaluated.data if evaluated.data.vertices else donor.data  # type: ignore[assignment,union-attr]
    theirs, world = read_weights(evaluated, mesh, rig, Report()), np.array(evaluated.matrix_world, float)
    positions = column(mesh.vertices, "co", 3) @ world[:3, :3].T + world[:3, 3]
    corners, mix = _nearest(points, positions, column(mesh.loop_triangles, "vertices", 3, dtype=np.int32))
    slots = theirs.slots[corners].reshape(len(points), -1)
    shares = (theirs.shares[corners] * np.where(mix > _TRACE, mix, 0)[..., None]).reshape(slots.shape)
    same = slots[:, :, None] == slots[:, None]
    shares = np.einsum("vij,vj->vi", same, shares) * (same.argmax(axis=2) == np.arange(slots.shape[1]))
    order = np.argsort(-shares, axis=1, kind="stable")[:, :4]
    slots, shares = np.take_along_axis(slots, order, 1), np.take_along_axis(shares, order, 1)
    return Weights(theirs.bones, slots, shares / shares.sum(axis=1, keepdims=True), theirs.armature)


def _nearest(points: Floats, positions: Floats, triangles: Ints) -> tuple[Ints, Floats]:
    """For each point, the vertices around the nearest place and their shares of it."""
    places = positions.tolist()
    if not len(triangles):
        tree = point_tree(positions)
        return np.array([[tree.find(point)[1]] for point in points.tolist()]), np.ones((len(points), 1))
    surface: Any = BVHTree.FromPolygons(places, triangles.tolist())
    hits = [surface.find_nearest(point) for point in points.tolist()]
    corners = triangles[[hit[2] for hit in hits]]
    mix = [poly_3d_calc([places[i] for i in each], hit[0]) for each, hit in zip(corners.tolist(), hits, strict=True)]
    return corners, np.where(np.any(mix, axis=1)[:, None], mix, 1 / 3)


def point_tree(points: Floats) -> KDTree:
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return tree
