"""A runtime file to a character."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...model.asset import Asset
from ...model.character import Character
from ...model.clip import Clip
from ...model.compressed_clip import CompressedClip
from ...model.curves import values_of
from ...model.errors import Report
from ...model.locomotion import LocomotionSet
from ...model.mesh import DetailLevel, Image, Material, Mesh
from ...model.root_options import RootOptions
from ...offline.clips.root_motion import with_root_motion
from ..classic.materials import with_images
from ..files import find, path_parts
from ..native.graph import decode_graph
from ..native.runtime_file import RuntimeFile, StoredLevel, StoredMaterial, StoredMesh, read_runtime_file
from .curves import own_curves, shapes_of


def load_runtime_file(path: Path, report: Report) -> Character:
    """Images are looked for in DIR/Textures/NAME, where an export puts them, and then beside the file."""
    file, folder = read_runtime_file(path), path.absolute().parent
    textures = find(folder.parent.parent, f"Textures/{folder.name}")
    materials = with_images(list(map(_material, file.materials)), path, [*filter(None, [textures]), folder], report)
    return Character(
        file.name,
        file.skeleton,
        _meshes(file.levels[0], file),
        tuple(materials),
        _DecodedClips(file),
        decode_graph(file.source_graph.encode(), f"The graph in {path}") if file.source_graph else None,
        _settings(file),
        tuple(DetailLevel(_meshes(level, file), level.below_pixels) for level in file.levels[1:]),
        file.frame_limit,
        own_curves(file),
    ).with_asset(file)


def _settings(file: RuntimeFile) -> LocomotionSet | None:
    settings = file.locomotion.settings if file.locomotion else None
    return replace(settings, ik=file.ik.settings) if settings and file.ik else settings


def _material(stored: StoredMaterial) -> Material:
    names = stored.diffuse_map, stored.specular_map, stored.normal_map
    diffuse, specular, normal = (Image(name, None) if path_parts(name) else None for name in names)
    colors = stored.ambient, stored.diffuse, stored.specular, stored.emissive
    return Material(stored.name, diffuse, specular, normal, *colors)


def _meshes(level: StoredLevel, file: RuntimeFile) -> tuple[Mesh, ...]:
    def mesh(m: StoredMesh) -> Mesh:
        vertices = m.positions, m.normals, m.tangents, m.uvs, m.joints.astype(int), m.weights
        return Mesh(m.name, file.materials[m.material].name, 0, *vertices, m.triangles.astype(int), shapes_of(m, file))

    return tuple(map(mesh, level.meshes))


class _DecodedClips(Sequence[Clip]):
    """An asset's clips as they were before it was built. Playing never asks for them, so each waits until it is."""

    def __init__(self, asset: Asset) -> None:
        self._asset, self._clip = asset, cache(self._decoded)

    def __len__(self) -> int:
        return self._asset.named_clips

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        return tuple(map(self._clip, places)) if isinstance(places, range) else self._clip(places)

    def _decoded(self, place: int) -> Clip:
        asset, table = self._asset, self._asset.animation
        rows, stored = table.rows_of(place), table.clips[place]
        assert isinstance(stored, CompressedClip)
        curves = values_of(stored.curve_tracks, asset.named_curves, stored.frames)
        clip = Clip(stored.name, stored.rate, table.keys(np.array([place]))[rows], curves=curves)
        if not len(asset.root_motion):
            return clip
        heights = asset.root_height[rows] if len(asset.root_height) else np.zeros(clip.frames)
        path = np.column_stack([asset.root_motion[rows], heights])
        options = RootOptions(bool(path[:, :2].any()), bool(heights.any()), bool(path[:, 2].any()))
        return with_root_motion(asset.skeleton, replace(clip, root=options), path)
