"""Blends each instance's bones once, into a palette that drawing reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..model.clip_table import ClipTable
from ..model.errors import AnimatorError
from ..model.graph import Blending
from ..model.mesh import Mesh
from ..model.skeleton import Skeleton
from . import tables
from .bindings import GROUP, POSE_HIERARCHY, POSE_LOCAL, POSE_MATRIX, RESULT_IMAGE, Shader
from .device import Bindings, Device, Resource
from .vertices import MOST_BONES

_PALETTE_BYTES = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Palette:
    """Bind pose to world for `count` instances in view from `first` on: a row an instance, three texels a bone."""

    texture: Resource
    first: int
    count: int

    def rows_of(self, instances: range) -> range:
        return range(max(instances.start - self.first, 0), min(instances.stop - self.first, self.count))


class Bones:
    """The bones that some skinned meshes follow, then the others above those. No more need be posed to draw them."""

    def __init__(self, device: Device, skeleton: Skeleton, meshes: Sequence[Mesh] = ()) -> None:
        """Without meshes, all of them."""
        used = np.full(len(skeleton), not meshes)
        for mesh in meshes:
            used[mesh.joints[:, 0]] = used[mesh.joints[mesh.weights > 0]] = True
        needed = np.append(used, False)  # the last stands for the roots' parent
        for bone in range(len(skeleton))[::-1]:
            needed[skeleton.parents[bone]] |= needed[bone]
        bones = np.concatenate([used.nonzero()[0], (needed[:-1] & ~used).nonzero()[0]])
        table, texels = tables.blank_table(len(bones))
        texels[:, 0] = bones
        self.table, self.followed, self.needed = device.table(table), int(used.sum()), len(bones)


class PosePass:
    def __init__(self, device: Device, clips: ClipTable, name: str) -> None:
        self._device, self.clips, self._bones = device, clips, len(clips.skeleton)
        most_bones = min(device.max_side // 3, MOST_BONES)
        if self._bones > most_bones:
            raise AnimatorError(
                f"'{name}' has {self._bones} bones, and the preview can draw {most_bones} on this GPU. "
                "Export fewer bones."
            )
        room = min(device.max_layers * tables.SIDE**2, tables.MAX_TEXELS)
        frames = min(room // (4 * self._bones), 2**24)  # a row's number travels as a float32
        if len(clips.skin()) > frames:
            raise AnimatorError(
                f"'{name}' has {len(clips.skin())} frames in all, and this GPU's textures hold {frames} of its poses. "
                "Leave some clips out, or shorten them."
            )
        self._skeleton = device.table(tables.skeleton_table(clips.skeleton))
        self._clips = device.table(tables.clip_table(clips))
        self._targets: dict[str, Resource] = {}
        self._rows = 0

    @cached_property
    def skin_table(self) -> Resource:
        return self._device.table(tables.skin_table(self.clips))

    @cached_property
    def _key_table(self) -> Resource:
        return self._device.table(tables.key_table(self.clips.keys()))

    def palettes(
        self, blending: Blending, instances: Bindings, runs: Sequence[tuple[range, Bones]]
    ) -> Iterator[Palette]:
        """Pose runs of a Packer's instances, as many at a time as a texture holds. Each palette overwrites the last."""
        count = runs[-1][0].stop
        self._make_room(count)
        device, palette = self._device, self._target("palette")
        bindings = {**instances, "skeleton_table": self._skeleton, "clip_table": self._clips, "u_bones": self._bones}
        if blending is Blending.LOCAL:
            bindings |= {"key_table": self._key_table, "local_matrices": self._target("local")}
            passes = [(POSE_LOCAL, self._target("local")), (POSE_HIERARCHY, palette)]
        else:
            bindings["skin_table"] = self.skin_table
            passes = [(POSE_MATRIX, palette)]

        def pose(shader: Shader, result: Resource, first: int, rows: range, bones: Bones) -> None:
            listed = bones.followed if result is palette else bones.needed
            own = {"u_first": first, "u_start": rows.start, "u_end": rows.stop, "u_listed": listed}
            groups = -(-listed // GROUP[0]), max(-(-len(rows) // GROUP[1]), 1)
            device.dispatch(shader, bindings | own | {RESULT_IMAGE: result, "bone_table": bones.table}, groups)

        for first in range(0, count, self._rows):
            held = Palette(palette, first, min(self._rows, count - first))
            # Posing nobody is the only way Blender offers to wait for draws that still read the palette.
            pose(*passes[-1], 0, range(0), runs[0][1])
            for (shader, result), (run, bones) in product(passes, runs):
                if rows := held.rows_of(run):
                    pose(shader, result, first, rows, bones)
            yield held

    def _make_room(self, count: int) -> None:
        """Grow in powers of two, so that a turning camera doesn't ask for a new texture each frame."""
        most = min(self._device.max_side, _PALETTE_BYTES // (48 * self._bones))
        rows = min(2 ** int(np.ceil(np.log2(count))), most)
        if rows > self._rows:
            self._rows = rows
            self._targets.clear()

    def _target(self, name: str) -> Resource:
        if name not in self._targets:
            self._targets[name] = self._device.target(3 * self._bones, self._rows)
        return self._targets[name]
