"""Where the Python runtime puts a crowd's vertices, skinned in plain numpy."""

import numpy as np
from mathutils import kdtree

from blender_animator.offline.mesh.shapes import shaped_positions
from blender_animator.offline.mesh.weld import as_skinned
from blender_animator.runtime.attachments import world_transforms


def runtime_vertices(playback):
    animator, character, found = playback.animator, playback.character, []
    defaults = {curve.name: curve.default for curve in character.curves if curve.name in animator.curves}
    for i, world in enumerate(world_transforms(animator.positions, animator.headings)):
        skin, parts = world @ animator.skin_matrices(i), []
        amounts = {name: animator.curve(name, i) - default for name, default in defaults.items()}
        for mesh in (
            as_skinned(it, character.skeleton) for it in character.meshes if animator.mesh_visible(it.name, i)
        ):
            points = np.column_stack([shaped_positions(mesh, amounts), np.ones(len(mesh.positions))])
            parts.append(np.einsum("vk,vkij,vj->vi", mesh.weights, skin[mesh.joints], points)[:, :3])
        found.append(np.concatenate(parts) / playback.spec.unit)
    return found


def apart(ours, theirs):
    """The furthest that a vertex of any character is from the nearest of its counterpart, either way round."""
    worst = 0.0
    for pair in zip(ours, theirs, strict=True):
        for points, others in (pair, pair[::-1]):
            tree = kdtree.KDTree(len(points))
            for point in points.tolist():
                tree.insert(point, 0)
            tree.balance()
            worst = max(worst, *(tree.find(point)[2] for point in others.tolist()))
    return worst
