"""Normals, UVs, tangents and welding."""

import numpy as np
import pytest

from blender_animator.model.errors import Report
from blender_animator.scene.read.character import read_character
from tests.support.rigs import add_material, add_object, boxes, changed


def meshes_of(obj):
    return read_character(obj, Report()).meshes


def test_hard_edges_and_seams_split_vertices_and_nothing_else_does(blender):
    box = add_object("Box", boxes("Box", [(0, 0, 0)]))
    assert len(meshes_of(box)[0].positions) == 24
    box.data.shade_smooth()
    seamed = meshes_of(box)[0]
    assert len(np.unique(np.hstack([seamed.positions, seamed.uvs]), axis=0)) == 14
    box.data.uv_layers.remove(box.data.uv_layers[0])
    box.data.update()
    (bare,) = meshes_of(box)
    assert len(bare.positions) == 8 and not bare.uvs.any()
    np.testing.assert_allclose(np.linalg.norm(bare.tangents, axis=1), 1)
    np.testing.assert_allclose(np.einsum("ni,ni->n", bare.tangents, bare.normals), 0, atol=1e-9)


def test_custom_normals_the_render_uv_map_and_mikktspace_tangents(blender):
    blender.ops.mesh.primitive_monkey_add()
    data = blender.context.object.data
    data.shade_smooth()
    data.normals_split_custom_set_from_vertices(
        [(vertex.normal + 0.3 * vertex.co).normalized() for vertex in data.vertices]
    )
    layer = changed(data.uv_layers.new(name="Render"), active_render=True)
    for loop in layer.uv:
        loop.vector = (loop.vector.y * 2, 1 - loop.vector.x)
    data.uv_layers.active_index = 0
    (mesh,) = meshes_of(blender.context.object)
    data.calc_tangents(uvmap="Render")
    loops = [data.loops[index] for triangle in data.loop_triangles for index in triangle.loops]
    uvs = data.uv_layers["Render"].uv
    expected = [(*data.vertices[it.vertex_index].co, *it.normal, *it.tangent, *uvs[it.index].vector) for it in loops]
    found = np.hstack([mesh.positions, mesh.normals, mesh.tangents, mesh.uvs])[mesh.triangles.ravel()]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_the_tangents_of_ngons_point_toward_greater_u(blender, scale):
    blender.ops.mesh.primitive_cylinder_add(vertices=7, rotation=(0.3, 0.2, 0.1))
    (mesh,) = meshes_of(changed(blender.context.object, scale=scale))
    edges, steps = (np.diff(values[mesh.triangles], axis=1) for values in (mesh.positions, mesh.uvs))
    along_u = np.linalg.solve(steps, edges)[:, 0]
    along_u /= np.linalg.norm(along_u, axis=1, keepdims=True)
    assert np.einsum("ti,tci->tc", along_u, mesh.tangents[mesh.triangles]).min() > 0.999


def test_one_record_a_material(blender):
    box = add_object("Box", boxes("Box", [(0, 0, 0)]))
    red = add_material(box, "Red")
    box.data.materials.append(None)
    box.data.materials.append(red)
    add_material(box, "Unused")
    add_material(box, "Default")
    box.data.polygons.foreach_set("material_index", [0, 1, 2, 2, 4, 9])
    character = read_character(box, Report())
    assert {mesh.material: len(mesh.triangles) for mesh in character.meshes} == {
        "Red": 6,
        "Default.001": 2,
        "Default": 4,
    }
    assert {material.name for material in character.materials} == {"Red", "Default.001", "Default"}
