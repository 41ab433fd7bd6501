"""NAME.character: an asset with its meshes and materials. docs/runtime-file.md specifies it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.asset import Asset
from ...model.character import Character
from ...model.columns import Column
from ...model.compiled_classic import ClassicGraph
from ...model.curves import CurveKind
from ...model.errors import AnimatorError
from ...model.mesh import Color, Material, Mesh
from ...offline.graph.classic_problems import refusal_of
from ...offline.mesh.shading import unit_normals, unit_tangents
from ...offline.mesh.weld import as_skinned
from ...offline.simulation import classic_graph_of, graph_warnings
from ..classic.materials import maps_of
from ..files import MAX_BINARY_BYTES, read_bytes, read_start
from .asset_checks import check_asset
from .container import Damage, decode_container, encode_container, version_of
from .curve_checks import check_curves, check_mesh_curves
from .graph import encode_graph
from .tables import from_tables, to_tables

ENDING, VERSION = ".character", 1


@dataclass(frozen=True)
class StoredMaterial:
    name: str
    diffuse_map: str  # an image's file name, or empty
    specular_map: str
    normal_map: str
    ambient: Color
    diffuse: Color
    specular: Color
    emissive: Color


@dataclass(frozen=True, eq=False)
class StoredShape:
    curve: Annotated[int, Column(index="named_curves")]
    least: float
    most: float
    vertices: Annotated[Ints, Column("u32", index="positions", fewest=1)]
    offsets: Annotated[Floats, Column("f32", (3,), per="vertices")]
    normals: Annotated[Floats, Column("f32", (3,), per="vertices")]


@dataclass(frozen=True, eq=False)
class StoredMesh:
    """Skinned, in model space."""

    name: str
    material: Annotated[int, Column(index="materials")]
    positions: Annotated[Floats, Column("f32", (3,))]
    normals: Annotated[Floats, Column("f32", (3,), per="positions")]
    tangents: Annotated[Floats, Column("f32", (3,), per="positions")]
    uvs: Annotated[Floats, Column("f32", (2,), per="positions")]
    joints: Annotated[Ints, Column("u16", (4,), per="positions", index="skeleton.names")]
    weights: Annotated[Floats, Column("f32", (4,), per="positions", least=0, most=1)]
    triangles: Annotated[Ints, Column("u32", (3,), index="positions", fewest=1)]
    visibility: Annotated[int, Column(index="named_curves")]
    shapes: tuple[StoredShape, ...]


@dataclass(frozen=True, eq=False)
class StoredLevel:
    below_pixels: Annotated[float, Column(least=0, most=math.inf)]
    meshes: tuple[StoredMesh, ...]


@dataclass(frozen=True)
class WrittenImage:
    name: str
    checksum: str


@dataclass(frozen=True, eq=False)
class RuntimeFile(Asset):
    name: str
    materials: tuple[StoredMaterial, ...]
    levels: Annotated[tuple[StoredLevel, ...], Column(fewest=1)]  # the full meshes first
    source_graph: str  # as the user drew it, in the graph file's JSON, for tools; a game has no use for it
    graph_warnings: tuple[str, ...]  # why something drawn doesn't happen; for tools
    classic_graph: ClassicGraph | None  # for tools that play as the classic engine does
    classic_refusal: str  # why there is none
    written_images: tuple[WrittenImage, ...]  # those that the next export may replace; for tools


def encode_runtime_file(character: Character, written_images: Sequence[WrittenImage] = ()) -> bytes:
    """For a character with a compressed asset, whose images have the names of their files."""
    assert character.asset
    levels = [(math.inf, character.meshes), *((level.below_pixels, level.meshes) for level in character.detail_levels)]
    refusal = refusal_of(character.graph) if character.graph else ""
    file = RuntimeFile(
        **{field.name: getattr(character.asset, field.name) for field in fields(Asset)},
        name=character.name,
        materials=tuple(map(_stored_material, character.materials)),
        levels=tuple(StoredLevel(pixels, _stored_meshes(meshes, character)) for pixels, meshes in levels),
        source_graph=encode_graph(character.graph).decode() if character.graph else "",
        graph_warnings=graph_warnings(character),
        classic_graph=None if refusal else classic_graph_of(character),
        classic_refusal=refusal,
        written_images=tuple(written_images),
    )
    contents = to_tables(file)
    if (size := sum(array.nbytes for array in contents.arrays.values())) > 0.99 * MAX_BINARY_BYTES:
        raise AnimatorError(
            f"{character.name} needs a runtime file of {size:,} bytes, and the limit is 1 GiB. Split it."
        )
    data = encode_container(VERSION, contents.arrays, contents.strings)
    try:
        _decoded(data)
    except Damage as damage:
        raise AnimatorError(f"{character.name} can't be stored: {damage}. Correct that value.") from damage
    return data


def read_runtime_file(path: Path) -> RuntimeFile:
    """Refuses a cut, damaged, foreign or newer file."""
    try:
        version = version_of(read_start(path))
        if version is None:
            raise AnimatorError(
                f"{path} is not a runtime file: it doesn't start as one. If it was copied as text, copy it as binary."
            )
        if version > VERSION:
            raise AnimatorError(
                f"{path} has version {version}, and this release reads up to version {VERSION}. "
                "Update Blender Animator."
            )
        if version < 1:
            raise Damage("it has no valid version")
        return _decoded(read_bytes(path))
    except Damage as damage:
        raise AnimatorError(f"{path} is damaged: {damage}. Export it again.") from damage


def _decoded(data: bytes) -> RuntimeFile:
    file: RuntimeFile = from_tables(RuntimeFile, decode_container(data))
    check_asset(file)
    check_curves(file)
    for mesh in (mesh for level in file.levels for mesh in level.meshes):
        check_mesh_curves(file, mesh.visibility, [(shape.curve, shape.vertices) for shape in mesh.shapes])
    return file


def _stored_material(material: Material) -> StoredMaterial:
    diffuse, specular, normal = (image.name if image else "" for image in maps_of(material))
    colors = material.ambient, material.diffuse, material.specular, material.emissive
    return StoredMaterial(material.name, diffuse, specular, normal, *colors)


def _stored_meshes(meshes: Sequence[Mesh], character: Character) -> tuple[StoredMesh, ...]:
    places = {material.name: place for place, material in enumerate(character.materials)}
    assert character.asset
    stored, curves = [], character.asset.animation.curve_table.places
    for mesh in (as_skinned(mesh, character.skeleton) for mesh in meshes if len(mesh.triangles)):
        normals, weights = unit_normals(mesh), np.clip(mesh.weights, 0, 1)
        vertices = mesh.positions, normals, unit_tangents(mesh, normals), mesh.uvs, mesh.joints * (weights > 0), weights
        shapes = tuple(
            StoredShape(curves[CurveKind.VALUE, s.name], s.least, s.most, s.vertices, s.offsets, s.normals)
            for s in mesh.shapes
        )
        visibility = curves[CurveKind.VISIBILITY, mesh.name]
        stored.append(StoredMesh(mesh.name, places[mesh.material], *vertices, mesh.triangles, visibility, shapes))
    return tuple(stored)
