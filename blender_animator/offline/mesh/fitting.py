"""Moves a coarse mesh's vertices until it covers what the full one does.

Collapsing edges thins limbs: at 50 triangles a third of the body's area is gone, and a far crowd would look sparse.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.mesh import Mesh
from .silhouettes import SIDE, Silhouettes, filled, per_vertex, projected
from .weld import distinct_rows, joined

_ROUNDS = 24
_VIEWS_A_ROUND = 8
_ALONG = np.array([1, 3, 5]) / 6  # where an edge is tried
_BLUR = 24  # samples, over the root of the number of triangles: about a third of a pixel where the level is shown
_STRIDE = 7.0  # a step, in blurs, where the outline is wholly wrong
_SWELL = 0.5  # how fast area that is missing, such as a lost arm's, is made up for elsewhere


def fitted(meshes: Sequence[Mesh], silhouettes: Silhouettes) -> tuple[Mesh, ...]:
    """Gradient descent on the squared difference between the blurred silhouettes. Seams stay closed."""
    mesh = joined(meshes)
    first, point_of = distinct_rows(np.column_stack([mesh.positions, mesh.joints, mesh.weights]))
    places, corners = mesh.positions[first].astype(float), point_of[mesh.triangles]
    edges = np.unique(np.sort(np.stack([corners, np.roll(corners, 1, axis=1)], axis=-1).reshape(-1, 2)), axis=0)
    matrices = [per_vertex(mesh, flat)[first, :2] for flat in silhouettes.projections]
    blur = max(_BLUR / np.sqrt(len(corners)), 1)
    kernel = np.exp(-0.5 * ((np.arange(SIDE) - np.arange(SIDE)[:, None]) / blur) ** 2) / (blur * np.sqrt(2 * np.pi))
    kernel = np.where(kernel > 1e-4, kernel, 0).astype(np.float32)  # denormal numbers are slow
    swell = 0.0
    for turn in range(_ROUNDS):
        pulls, lengths = np.zeros_like(places), np.full(len(places), _VIEWS_A_ROUND * blur / 2)
        areas = np.ones(2)
        for step in range(_VIEWS_A_ROUND):
            view = (turn + step * len(matrices) // _VIEWS_A_ROUND) % len(matrices)
            points = projected(matrices[view], places)
            covered = filled(points, corners).astype(np.float32)
            missing = _blurred(silhouettes.full[view] - covered, kernel)
            pull, length = _outline_pull(points, edges, covered, missing + swell)
            areas += covered.sum(), np.count_nonzero(silhouettes.full[view])
            pulls += np.einsum("vi,vij->vj", pull, matrices[view][..., :3]) / silhouettes.scales[view] ** 2
            lengths += length
        places += _STRIDE * blur * (1 - turn / _ROUNDS) * pulls / lengths[:, None]
        swell = np.clip(swell + _SWELL * (1 - areas[0] / areas[1]) * (turn > 2), -0.3, 0.3)
    parts = np.split(places[point_of], np.cumsum([len(part.positions) for part in meshes])[:-1])
    return tuple(replace(part, positions=positions) for part, positions in zip(meshes, parts, strict=True))


def _blurred(picture: Floats, kernel: Floats) -> Floats:
    """In strips, since whole products would wake BLAS's threads, which is far slower on a busy machine."""
    for _ in range(2):
        picture = (kernel.reshape(-1, 8, SIDE) @ picture).reshape(SIDE, SIDE).T
    return picture


def _outline_pull(points: Floats, edges: Ints, covered: Floats, missing: Floats) -> tuple[Floats, Floats]:
    """For each point, `missing` along its share of the outline times the way out, and the length of that share."""
    starts, spans = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    lengths = np.hypot(*spans.T)
    across = spans[:, ::-1] * (1, -1) / np.maximum(lengths, 1e-9)[:, None]
    tried = starts + _ALONG[:, None, None] * spans
    behind, ahead = _at(covered, tried - across), _at(covered, tried + across)
    # A limb that has been pressed flat has nothing on either side, and may grow to one.
    outward = (behind - ahead) * _at(missing, tried) + (1 - behind) * (1 - ahead) * (
        _at(missing, tried + across) - _at(missing, tried - across)
    )
    shares = np.array([1 - _ALONG, _ALONG]) / len(_ALONG)
    pulls, reach = (shares @ values * lengths for values in (outward, 1 - behind * ahead))
    ends = edges.T.ravel()
    columns = (*(pulls * across.T[:, None]), reach)
    sums = np.array([np.bincount(ends, values.ravel(), len(points)) for values in columns], float).T
    return sums[:, :2], sums[:, 2]


def _at(picture: Floats, points: Floats) -> Floats:
    nearest = np.rint(points).clip(0, SIDE - 1).astype(int)
    return picture[nearest[..., 1], nearest[..., 0]]
