from dataclasses import replace

import numpy as np

from blender_animator.offline.mesh.weld import as_skinned, by_material, with_vertices
from tests.support.figures import figure

FIGURE = figure()
BODY = FIGURE.meshes[0]


def test_welding_shares_vertices_and_changes_no_corner():
    corners = BODY.triangles.ravel()
    apart = with_vertices(BODY, corners, np.arange(len(corners)).reshape(-1, 3))
    (mesh,) = by_material([apart], FIGURE.skeleton)
    assert len(mesh.positions) == len(BODY.positions)
    for name in ("positions", "normals", "uvs"):
        assert np.array_equal(getattr(mesh, name)[mesh.triangles], getattr(BODY, name)[BODY.triangles])
    assert (np.diff(mesh.weights, axis=1) <= 0).all()


def test_opposed_tangents_stay_apart():
    (mesh,) = by_material([BODY, replace(BODY, tangents=-BODY.tangents)], FIGURE.skeleton)
    assert len(mesh.positions) == 2 * len(BODY.positions)


def test_a_rigid_mesh_under_a_mirrored_stretched_bone_still_faces_outward():
    skeleton = replace(FIGURE.skeleton, bind=FIGURE.skeleton.bind @ np.diag([-3.0, 1, 1, 1]))
    mesh = as_skinned(replace(BODY, weights=0 * BODY.weights, bone=3), skeleton)
    a, b, c = mesh.positions[mesh.triangles.T]
    faces = np.cross(b - a, c - a)
    assert (np.einsum("ij,ij->i", faces, mesh.normals[mesh.triangles].sum(axis=1)) >= -1e-12).all()
    assert (mesh.joints[:, 0] == 3).all() and (mesh.weights[:, 0] == 1).all()
