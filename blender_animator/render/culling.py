"""Which instances are in view, and how large."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.graph import Blending
from ..model.mesh import Mesh
from ..offline.mesh.shapes import weighted_points
from ..runtime.samples import Samples
from .camera import Camera
from .crowd import Crowd
from .instances import Places

_LOCAL_REACH = 1.5  # a limb that swings from one pose to another may pass outside both
_NEAR = 8  # times the radius around all poses; further away, the pose hardly changes the size on screen
_UNSEEN = 0xFFFF
_BLOCK = 7168  # instances


@dataclass(frozen=True, eq=False)
class Bounds:
    """A sphere in model space for each row of a bake, which holds the body from that frame to the next."""

    clips: ClipTable
    spheres: Floats  # (4, rows) x, y, z and radius, float32
    whole: Floats  # (4,) one around them all

    @classmethod
    def of(cls, clips: ClipTable, meshes: Sequence[Mesh]) -> "Bounds":
        """`meshes` are skinned. A vertex is a mean of its bones' results, so it stays inside a sphere around those."""
        bones, centres, radii = _bone_spheres(clips, meshes)
        skin = clips.skin()[:, bones, :3]
        moved = np.einsum("rbij,bj->rbi", skin[..., :3], centres.astype(np.float32)) + skin[..., 3]
        # The largest row sum of the Gram matrix bounds the stretch, and is exact for a rotation with a uniform scale.
        gram = np.abs(skin[..., :3].swapaxes(-1, -2) @ skin[..., :3])
        reach = radii * np.sqrt(gram.sum(axis=-1).max(axis=-1))
        centre, radius = _around(moved, reach)
        following = np.minimum(np.arange(len(centre)) + 1, np.repeat(clips.first_rows + clips.frames - 1, clips.frames))
        radius = np.maximum(radius, np.linalg.norm(centre[following] - centre, axis=1) + radius[following])
        return cls(clips, np.vstack([centre.T, radius]).astype(np.float32), np.append(*_around(centre, radius)))

    @cached_property
    def travels(self) -> bool:
        """Whether the sphere around all poses is much larger than most poses' own."""
        return bool(self.whole[3] > 2 * np.median(self.spheres[3]))

    def in_world(
        self, samples: Samples, positions: Floats, headings: Floats, instances: Ints, generous: bool = True
    ) -> Floats:
        """A sphere around each of `instances`, shape (4, count), float32. Unless `generous`, around its base clips."""
        base = samples.layers[0]
        spheres = np.zeros((4, len(instances)), np.float32)
        for clips, seconds, weights in zip(base.clips.T, base.seconds.T, base.weights.T, strict=True):
            rows, _ = self.clips.rows_at(clips[instances], seconds[instances])
            spheres += self.spheres.take(rows, axis=1) * weights[instances].astype(np.float32)
        if base.explicit is not None:
            shares = np.zeros(len(positions), np.float32)
            shares[base.explicit.instances] = base.explicit.weights
            spheres += np.outer(self.whole, shares[instances])
        if generous and len(samples.layers) > 1:  # a layer above may take the body to where any clip goes
            spheres[3] = np.linalg.norm(spheres[:3] - self.whole[:3, None], axis=0) + self.whole[3]
        if generous:
            spheres[3] *= _reach(samples)
        turned = headings[instances].astype(np.float32)
        cos, sin = np.cos(turned), np.sin(turned)
        spheres[0], spheres[1] = cos * spheres[0] - sin * spheres[1], sin * spheres[0] + cos * spheres[1]
        spheres[:3] += positions[instances].T
        return spheres


def _reach(samples: Samples) -> float:
    return _LOCAL_REACH if samples.blending is Blending.LOCAL or samples.layers[0].explicit is not None else 1


def _around(centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """One sphere around those along the last axis of `radii`."""
    centre = ((centres - radii[..., None]).min(axis=-2) + (centres + radii[..., None]).max(axis=-2)) / 2
    return centre, (np.linalg.norm(centres - centre[..., None, :], axis=-1) + radii).max(axis=-1)


def _bone_spheres(clips: ClipTable, meshes: Sequence[Mesh]) -> tuple[Ints, Floats, Floats]:
    """The bones that move vertices, and a sphere around each one's vertices at rest, in any shape."""
    joints, points = map(np.concatenate, zip(*map(weighted_points, meshes), strict=True))
    order = np.argsort(joints, kind="stable")
    bones, starts, counts = np.unique(joints[order], return_index=True, return_counts=True)
    points = points[order]
    centres = (np.minimum.reduceat(points, starts) + np.maximum.reduceat(points, starts)) / 2
    return bones, centres, np.maximum.reduceat(np.linalg.norm(points - centres.repeat(counts, axis=0), axis=1), starts)


@dataclass(frozen=True, eq=False)
class InView:
    """The instances that a camera sees, tallest first.

    That order keeps each level of detail together, and lets the depth test spare most of the shading.
    """

    instances: Ints
    keys: Ints  # of their depths
    camera: Camera

    def at_least(self, pixels: float, height: float) -> int:
        """How many are this tall on screen, if they are `height` metres tall. It errs toward more, by under 1%."""
        furthest = np.array([min(height * self.camera.pixels_per_metre / max(pixels, 1e-9), 1e38)], np.float32)
        return int(self.keys.searchsorted(_sort_keys(furthest)[0], side="right"))


class Sighting:
    """What can be told from places alone, with a sphere around all poses. It holds until they or the camera move.

    If the clips travel, the instances near the camera or the picture's edge are left to be judged by their poses.
    """

    def __init__(self, bounds: Bounds, crowd: Crowd, places: Places, camera: Camera) -> None:
        self._given, self._bounds, self._camera = (bounds, places, _reach(crowd.samples)), bounds, camera
        self._rows = rows = np.vstack([camera.planes(), camera.world_to_clip[3]])
        radius = float(bounds.whole[3]) * _reach(crowd.samples)
        inward, depths = _distances(rows, bounds.whole[:3], places.columns.values)
        is_sure, self._unsure = inward >= -radius, np.zeros(0, int)
        if bounds.travels:
            near = _NEAR * radius * float(np.linalg.norm(rows[6, :3]))
            self._unsure = (is_sure & ((inward < radius) | (depths < near))).nonzero()[0]
            is_sure[self._unsure] = False
        keys = _sort_keys(depths)
        keys[~is_sure] = _UNSEEN
        self._sure = np.argsort(keys, kind="stable")[: np.count_nonzero(is_sure)]
        self._keys = keys.take(self._sure)

    def holds_for(self, bounds: Bounds, crowd: Crowd, places: Places, camera: Camera) -> bool:
        is_same = camera.height == self._camera.height and (camera.world_to_clip == self._camera.world_to_clip).all()
        return bool(is_same) and (bounds, places, _reach(crowd.samples)) == self._given

    def in_view(self, crowd: Crowd) -> InView:
        if not len(self._unsure):
            return InView(self._sure, self._keys, self._camera)
        spheres = self._bounds.in_world(crowd.samples, crowd.positions, crowd.headings, self._unsure)
        rows = self._rows.astype(np.float32)
        distances = np.einsum("ij,jk->ik", rows[:, :3], spheres[:3]) + rows[:, 3:]
        keys, seen = _sort_keys(distances[6]), (distances[:6].min(axis=0) >= -spheres[3]).nonzero()[0]
        seen = seen[np.argsort(keys[seen], kind="stable")]
        before = self._keys.searchsorted(keys[seen], side="right")
        instances = np.insert(self._sure, before, self._unsure[seen])
        return InView(instances, np.insert(self._keys, before, keys[seen]), self._camera)


def _distances(rows: Floats, centre: Floats, places: Floats) -> tuple[Floats, Floats]:
    """For a point of the model at every place: the least of six planes' values, and a seventh's."""
    x, y, z = centre
    linear = np.column_stack([rows[:, :3], rows[:, :2] @ [[x, -y], [y, x]]]).astype(np.float32)
    offsets = (rows[:, 3:] + z * rows[:, 2:3]).astype(np.float32)
    # Blocks stay in the cache, and one product this thin would wake BLAS's threads for nothing.
    least, seventh = np.empty((2, places.shape[1]), np.float32)
    for block in (slice(start, start + _BLOCK) for start in range(0, len(least), _BLOCK)):
        values = linear @ places[:, block]
        values += offsets
        np.minimum.reduce(values[:6], out=least[block])
        seventh[block] = values[6]
    return least, seventh


def _sort_keys(depths: Floats) -> Ints:
    """The upper halves of float32 values, which rise with them. numpy sorts 16 bits in linear time."""
    return np.maximum(depths, np.float32(1e-30)).view(np.uint16)[1::2].copy()
