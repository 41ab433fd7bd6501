"""Which instances are in view, and how large."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.graph import Blending
from ..model.mesh import Mesh
from ..offline.mesh.shapes import weighted_points
from ..runtime.samples import Samples
from .camera import Camera
from .tables import Playhead

_LOCAL_REACH = 1.5  # a limb that swings from one pose to another may pass outside both
_SORT_STEPS = 8  # to a pixel


@dataclass(frozen=True, eq=False)
class Bounds:
    """A sphere in model space for each row of a bake, which holds the body from that frame to the next."""

    spheres: Floats  # (4, rows) x, y, z and radius, float32
    whole: Floats  # (4,) one around them all

    @classmethod
    def of(cls, bake: ClipTable, meshes: Sequence[Mesh]) -> "Bounds":
        """`meshes` are skinned. A vertex is a mean of its bones' results, so it stays inside a sphere around those."""
        bones, centres, radii = _bone_spheres(bake, meshes)
        skin = bake.skin()[:, bones, :3]
        moved = np.einsum("rbij,bj->rbi", skin[..., :3], centres.astype(np.float32)) + skin[..., 3]
        # The largest row sum of the Gram matrix bounds the stretch, and is exact for a rotation with a uniform scale.
        gram = np.abs(skin[..., :3].swapaxes(-1, -2) @ skin[..., :3])
        reach = radii * np.sqrt(gram.sum(axis=-1).max(axis=-1))
        centre, radius = _around(moved, reach)
        following = np.minimum(np.arange(len(centre)) + 1, np.repeat(bake.first_rows + bake.frames - 1, bake.frames))
        radius = np.maximum(radius, np.linalg.norm(centre[following] - centre, axis=1) + radius[following])
        return cls(np.vstack([centre.T, radius]).astype(np.float32), np.append(*_around(centre, radius)))

    def in_world(
        self, samples: Samples, playhead: Playhead, positions: Floats, headings: Floats, generous: bool = True
    ) -> Floats:
        """A sphere around each instance, shape (4, instances), float32. Unless `generous`, around its base clips."""
        base = samples.layers[0]
        spheres = np.zeros((4, len(positions)), np.float32)
        for rows, weights in zip(playhead.rows.T, base.weights.T, strict=True):
            spheres += self.spheres.take(rows, axis=1) * weights.astype(np.float32)
        if base.explicit is not None:
            spheres[:, base.explicit.instances] += np.outer(self.whole, base.explicit.weights)
        if generous and len(samples.layers) > 1:  # a layer above may take the body to where any clip goes
            spheres[3] = np.linalg.norm(spheres[:3] - self.whole[:3, None], axis=0) + self.whole[3]
        if generous and (samples.blending is Blending.LOCAL or base.explicit is not None):
            spheres[3] *= _LOCAL_REACH
        turned = headings.astype(np.float32)
        cos, sin = np.cos(turned), np.sin(turned)
        spheres[0], spheres[1] = cos * spheres[0] - sin * spheres[1], sin * spheres[0] + cos * spheres[1]
        spheres[:3] += positions.T
        return spheres


def _around(centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """One sphere around those along the last axis of `radii`."""
    centre = ((centres - radii[..., None]).min(axis=-2) + (centres + radii[..., None]).max(axis=-2)) / 2
    return centre, (np.linalg.norm(centres - centre[..., None, :], axis=-1) + radii).max(axis=-1)


def _bone_spheres(bake: ClipTable, meshes: Sequence[Mesh]) -> tuple[Ints, Floats, Floats]:
    """The bones that move vertices, and a sphere around each one's vertices at rest, in any shape."""
    joints, points = map(np.concatenate, zip(*map(weighted_points, meshes), strict=True))
    order = np.argsort(joints, kind="stable")
    bones, starts, counts = np.unique(joints[order], return_index=True, return_counts=True)
    points = points[order]
    centres = (np.minimum.reduceat(points, starts) + np.maximum.reduceat(points, starts)) / 2
    return bones, centres, np.maximum.reduceat(np.linalg.norm(points - centres.repeat(counts, axis=0), axis=1), starts)


def visible_instances(spheres: Floats, height: float, camera: Camera) -> tuple[Ints, Floats]:
    """The instances in view and how many pixels tall each is, tallest first.

    That order keeps each level of detail together, and lets the depth test spare most of the shading.
    """
    rows = np.vstack([camera.planes(), camera.world_to_clip[3]]).astype(np.float32)
    # Written out, since a matrix product this thin would wake BLAS's threads for nothing.
    distances = rows[:, :1] * spheres[0] + rows[:, 1:2] * spheres[1] + rows[:, 2:3] * spheres[2] + rows[:, 3:]
    inside = np.flatnonzero(distances[:6].min(axis=0) >= -spheres[3])
    pixels = height * camera.pixels_per_metre / np.maximum(distances[6].take(inside), 1e-9)
    steps = np.minimum(pixels * _SORT_STEPS, 0xFFFF).astype(np.uint16)  # numpy sorts 16 bits in linear time
    order = np.argsort(~steps, kind="stable")
    return inside.take(order), steps.take(order) / _SORT_STEPS


def level_ends(pixels: Floats, below_pixels: Sequence[float]) -> list[int]:
    """Where each level ends among instances sorted tallest first, full detail being the first."""
    return [*np.searchsorted(-pixels, [-limit for limit in below_pixels], side="right").tolist(), len(pixels)]
