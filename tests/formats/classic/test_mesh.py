import struct
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report
from blender_animator.formats.classic.mesh_file import MeshDialect, PartRecord, decode_mesh, encode_mesh
from blender_animator.formats.classic.mesh_reading import read_mesh
from blender_animator.formats.files import MAX_BINARY_BYTES
from tests.support.engine_files import BONES, bone, mesh_file, put, triangle


def read(folder, data):
    report = Report()
    skeleton, meshes = read_mesh(put(folder, {"Hero.mesh": data})[0], report)
    return skeleton, meshes, " ".join(report.warnings)


def changed(columns, value, rows=0):
    vertices = triangle()
    vertices[rows, columns] = value
    return vertices


@pytest.mark.parametrize("dialect", MeshDialect)
def test_every_dialect_is_detected_kept_and_brought_into_blenders_space(tmp_path, dialect):
    data = mesh_file(dialect=dialect)
    file = decode_mesh(data, "Hero.mesh")
    assert (file.dialect, encode_mesh(file)) == (dialect, data)
    skeleton, (mesh,), warnings = read(tmp_path, data)
    assert (skeleton.names, skeleton.parents.tolist(), warnings) == (("RootNode", "Hips", "Hand"), [-1, -1, 1], "")
    np.testing.assert_allclose(skeleton.bind[2, :3, 3], (0.5, 0, 1))
    np.testing.assert_allclose(mesh.positions, [(0.5, 0, 1), (0.5, 0, 1.1), (0.6, 0, 1)])
    np.testing.assert_allclose(mesh.uvs, [(0, 0), (0, 0.75), (1, 0)])
    a, b, c = mesh.positions[mesh.triangles[0]]
    assert np.sign(np.cross(b - a, c - a)).tolist() == mesh.normals[0].tolist() == [0, -1, 0]
    assert (mesh.material, mesh.joints[:, 0].tolist()) == ("Skin", [2, 2, 2])


def test_parts_become_meshes_with_their_own_vertices(tmp_path):
    vertices = np.concatenate([triangle(), changed(0, 70, slice(None))])
    file = decode_mesh(mesh_file(vertices=vertices, indices=range(6), dialect="parts"), "")
    parts = (PartRecord(b"A", 0, 3, 0, 3), PartRecord(b"B", 3, 3, 3, 3))
    _, (first, second), _ = read(tmp_path, encode_mesh(replace(file, meshes=(replace(file.meshes[0], parts=parts),))))
    assert (first.material, second.material, second.triangles.tolist()) == ("A", "B", [[0, 2, 1]])
    np.testing.assert_allclose(second.positions[:, 0], 0.7)


def test_korean_windows_names_are_read(tmp_path):
    skeleton, _, _ = read(tmp_path, mesh_file([*BONES[:2], bone("왼손".encode("cp949"), 1)]))
    assert skeleton.names[2] == "왼손"


REFUSED = {
    "is empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 81197\n",
    "is JSON text": b'{\n  "vertices": []\n}',
    "cut off": mesh_file()[:-5],
    "larger than the file": struct.pack("<I", 4_000_000_000) + mesh_file()[4:],
    "left over": mesh_file() + b"\0\0",
    "index 3, out of range": mesh_file(indices=(0, 1, 3)),
    "whole triangles": mesh_file(indices=(0, 1, 2, 0)),
    "parent 9, out of range": mesh_file([*BONES[:2], bone("Hand", 9)]),
    "cycle": mesh_file([BONES[0], bone("Hips", 2), bone("Hand", 1)]),
    "cycle through bone 'Hand'": mesh_file([*BONES[:2], bone("Hand", 2)]),
    "hangs on bone 3": mesh_file(on=3),
    "NaN, infinite or huge positions": mesh_file(vertices=changed(0, np.nan)),
    "NaN, infinite or huge UVs": mesh_file(vertices=changed(3, np.inf)),
    "NaN, negative or huge weights": mesh_file(vertices=changed(15, np.nan)),
    "bone index that is out of range": mesh_file(vertices=changed(11, 3, slice(None))),
    "bind matrix of bone 'Hand' holds NaN": mesh_file([*BONES[:2], bone("Hand", 1, (np.nan, 0, 0))]),
    "bind matrix is flat": mesh_file([*BONES[:2], bone("Hand", 1, scale=0)]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_files_are_refused_by_name_and_cause_without_a_large_allocation(tmp_path, cause):
    tracemalloc.start()
    with pytest.raises(AnimatorError, match=rf"Hero\.mesh.*{cause}"):
        read(tmp_path, REFUSED[cause])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "Huge.mesh").open("wb") as file:
        file.truncate(MAX_BINARY_BYTES + 1)
    with pytest.raises(AnimatorError, match="the limit is 1,024 MiB"):
        read_mesh(tmp_path / "Huge.mesh", Report())


def test_uninitialised_memory_on_a_static_model_is_cleared(tmp_path):
    vertices = changed(slice(8, 19), np.frombuffer(b"\xcd" * 4, "<f4")[0], slice(None))
    _, (mesh,), warnings = read(tmp_path, mesh_file(vertices=vertices))
    assert not mesh.skinned and not mesh.tangents.any()
    assert "read as static" in warnings and "tangents" in warnings


def test_weights_are_normalised_and_loose_vertices_follow_the_mesh(tmp_path):
    vertices = triangle(joints=(2, 1, 99, 0), weights=(0.3, 0.1, 0, 0))
    vertices[0, 15:] = 0
    _, (mesh,), warnings = read(tmp_path, mesh_file(vertices=vertices))
    np.testing.assert_allclose(mesh.weights, [(1, 0, 0, 0), *[(0.75, 0.25, 0, 0)] * 2], atol=1e-7)
    assert mesh.joints.tolist() == [[2, 0, 0, 0], [2, 1, 0, 0], [2, 1, 0, 0]]
    assert "don't sum to 1" in warnings and "1 vertices" in warnings


def test_children_before_their_parents_are_reordered_with_their_weights(tmp_path):
    bones = [bone("Hand", 1, (50, 100, 0)), bone("Hips", -1, (0, 100, 0))]
    skeleton, (mesh,), warnings = read(tmp_path, mesh_file(bones, triangle(joints=(0, 0, 0, 0))))
    assert (skeleton.names, skeleton.parents.tolist(), mesh.joints[0, 0]) == (("Hips", "Hand"), [-1, 0], 1)
    assert skeleton.bind[1, 0, 3] == 0.5 and "reordered" in warnings


def test_a_mesh_on_no_bone_stays_where_it_is(tmp_path):
    vertices = triangle(weights=(0, 0, 0, 0))
    skeleton, (mesh,), _ = read(tmp_path, mesh_file([bone("Lamp", -1, (5, 0, 0))], vertices, on=-1))
    np.testing.assert_array_equal(skeleton.bind[mesh.bone], np.eye(4))
