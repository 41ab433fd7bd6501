"""The crowd's object, and the tables behind it."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....model.arrays import Ints
from ....model.baked_crowd import BakedCrowd
from ....model.curves import CurveKey, CurveKind
from ....model.mesh import Mesh
from ....offline.mesh.weld import joined, with_vertices
from ...marks import CROWD_OF, CROWD_PART, CROWD_VERSION
from ...properties.saved import require_version
from ..state import blender_name
from .nodes import AXES, Sizes, Tables, crowd_nodes
from .tables import store, table_of


def crowds_of(rig: Object) -> list[Object]:
    """The rig's crowd in this scene, and any copies that the user made of it."""
    found = [
        obj for obj in bpy.context.scene.objects if obj.get(CROWD_OF) == rig and obj.type == "MESH" and obj.is_editable
    ]
    for crowd in found:
        require_version(crowd.get(CROWD_PART, 0), CROWD_VERSION, f"'{crowd.name}'")
    return found


def build_crowd(
    rig: Object, baked: BakedCrowd, meshes: Sequence[Mesh], body: bpy.types.Mesh, rows: Ints, steps: int, unit: float
) -> Object:
    """An earlier crowd keeps its object, and so its place, collections and other modifiers.

    `rows` has each of `body`'s vertices' place among those of `meshes`, end to end.
    """
    name, (moments, count) = f"{blender_name(rig.name, 'Rig')[:40]} Crowd", baked.poses.shape
    skinned = with_vertices(joined(meshes), rows, np.zeros((0, 3), int))
    influences = _bind(body, skinned, baked.bones)
    columns = {key: place for place, key in enumerate(baked.curves)}
    switches = [columns.get((CurveKind.VISIBILITY, mesh.name), -1) for mesh in meshes]
    if hides := max(switches) >= 0:
        store(body, "crowd_curve", np.repeat(switches, [len(mesh.positions) for mesh in meshes])[rows])
    tracks = {"pose": baked.poses.ravel(), "leader": baked.leaders.ravel(), "heading": baked.headings.ravel()}
    poses = table_of("", position=baked.skin[..., 3].reshape(-1, 3))
    for place, axis in enumerate(AXES[:3]):  # one at a time, as each is a large copy
        store(poses, axis, baked.skin[..., place].reshape(-1, 3))
    data = {
        "Body": body,
        "Tracks": table_of("", position=baked.positions.reshape(-1, 3), **tracks),
        "Poses": poses,
        "Curves": table_of("", value=baked.values.ravel()) if columns else None,
        "Shapes": _shape_table(body, skinned, columns),
    }
    holders: dict[str, Any] = {role: mesh and bpy.data.objects.new(role, mesh) for role, mesh in data.items()}
    first = bpy.context.scene.frame_start
    sizes = Sizes(count, moments, first, steps, len(baked.bones), influences, len(columns), hides, 1 / unit)
    tree = crowd_nodes(name, Tables(*holders.values()), sizes)
    characters = table_of(
        name, position=baked.positions[0] / unit, character_index=np.arange(count), character_random=baked.randoms
    )
    crowds = crowds_of(rig) or [_new_crowd(rig, name, characters)]
    for crowd in crowds:
        _replace(crowd, characters, tree)
    _remove_unused()
    named = [(it, f"{name} {role}") for role, holder in holders.items() if holder for it in (holder, holder.data)]
    for item, own in (*named, (tree, name), (characters, name)):
        item.name, item[CROWD_PART] = blender_name(own, "Crowd"), CROWD_VERSION
    return crowds[0]


def _bind(body: bpy.types.Mesh, skinned: Mesh, bones: Ints) -> int:
    """Returns the most bones that move one vertex."""
    store(body, "position", skinned.positions)
    order = np.argsort(-skinned.weights, axis=1, kind="stable")
    joints, weights = (np.take_along_axis(values, order, axis=1) for values in (skinned.joints, skinned.weights))
    influences = int(weights.any(axis=0).sum())
    for place in range(influences):
        store(body, f"crowd_bone_{place}", np.searchsorted(bones, joints[:, place]) * (weights[:, place] > 0))
        store(body, f"crowd_weight_{place}", weights[:, place])
    body.update()
    return influences


def _shape_table(body: bpy.types.Mesh, skinned: Mesh, columns: dict[CurveKey, int]) -> bpy.types.Mesh | None:
    """Each vertex of `body` is pointed at one of its rows, or at -1, which Sample Index reads as zero."""
    shapes = [shape for shape in skinned.shapes if (CurveKind.VALUE, shape.name) in columns]
    if not shapes:
        return None
    vertices, rows = np.concatenate([shape.vertices for shape in shapes]), np.full(len(skinned.positions), -1)
    rows[vertices] = np.arange(len(vertices))
    store(body, "crowd_shape", rows)
    curves = np.repeat([columns[CurveKind.VALUE, it.name] for it in shapes], [len(it.vertices) for it in shapes])
    return table_of("", position=np.concatenate([it.offsets for it in shapes]), vertex=vertices, crowd_curve=curves)


def _new_crowd(rig: Object, name: str, characters: bpy.types.Mesh) -> Object:
    """In the scene's own collection, since the rig's may be hidden so that only the crowd shows."""
    crowd = bpy.data.objects.new(blender_name(name, "Crowd"), characters)
    bpy.context.scene.collection.objects.link(crowd)
    crowd[CROWD_OF] = rig
    return crowd


def _replace(crowd: Any, characters: bpy.types.Mesh, tree: bpy.types.NodeTree) -> None:
    ours = (it for it in crowd.modifiers if it.type == "NODES" and it.node_group and it.node_group.get(CROWD_PART))
    modifier = next(ours, None) or crowd.modifiers.new("Crowd", "NODES")
    crowd.data, modifier.node_group, crowd[CROWD_PART] = characters, tree, CROWD_VERSION


def _remove_unused() -> None:
    """Removing some frees others. What a deleted crowd left behind goes too."""
    kinds = bpy.data.node_groups, bpy.data.objects, bpy.data.meshes, bpy.data.materials
    while unused := [item for items in kinds for item in items if item.get(CROWD_PART) and not item.users]:
        bpy.data.batch_remove(unused)
