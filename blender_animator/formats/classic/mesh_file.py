""".mesh bytes to lossless records in engine space, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ...model.arrays import Floats, Ints
from .binary import Cursor, f32, i32, parse_any, text, u32

VERTEX_FLOATS = 19
POSITION, UV, NORMAL, TANGENT = slice(0, 3), slice(3, 5), slice(5, 8), slice(8, 11)
JOINTS, WEIGHTS = slice(11, 15), slice(15, 19)


class MeshDialect(StrEnum):
    STANDARD = "standard"
    NAME_FIRST = "name-first"
    AABB = "aabb"
    PARTS = "parts"
    PARTS_NAMED = "parts-named"


WITH_PARTS = (MeshDialect.PARTS, MeshDialect.PARTS_NAMED)


@dataclass(frozen=True, eq=False)
class BoneRecord:
    index: int
    name: bytes
    parent: int
    bind: Floats  # (4, 4) model space, row vectors


@dataclass(frozen=True)
class PartRecord:
    material: bytes
    first_vertex: int
    vertex_count: int
    first_index: int
    index_count: int


@dataclass(frozen=True, eq=False)
class MeshRecord:
    name: bytes
    bone: int
    vertices: Floats  # (count, 19)
    indices: Ints  # (count,)
    parts: tuple[PartRecord, ...]  # a dialect without parts has one that covers everything
    bounds: Floats | None = None  # (2, 3) in the aabb dialect


@dataclass(frozen=True, eq=False)
class MeshFile:
    dialect: MeshDialect
    bones: tuple[BoneRecord, ...]
    meshes: tuple[MeshRecord, ...]


def decode_mesh(data: bytes, label: str) -> MeshFile:
    """Checks the layout alone; the values may still be nonsense. `label` names the file in a refusal."""
    return parse_any(data, MeshDialect, _read_file, label, ".mesh")


def encode_mesh(file: MeshFile) -> bytes:
    pieces = [u32(len(file.bones))]
    for bone in file.bones:
        head = [i32(bone.index), text(bone.name)]
        pieces += [*(head[::-1] if file.dialect == MeshDialect.NAME_FIRST else head), i32(bone.parent), f32(bone.bind)]
    pieces.append(u32(len(file.meshes)))
    for mesh in file.meshes:
        pieces += _mesh_pieces(mesh, file.dialect)
    return b"".join(pieces)


def _read_file(cursor: Cursor, dialect: MeshDialect) -> MeshFile:
    bones = tuple(_read_bone(cursor, dialect) for _ in cursor.records("bones", 76))
    return MeshFile(dialect, bones, tuple(_read_mesh(cursor, dialect) for _ in cursor.records("meshes", 16)))


def _read_bone(cursor: Cursor, dialect: MeshDialect) -> BoneRecord:
    if dialect == MeshDialect.NAME_FIRST:
        name, index = cursor.text(), cursor.i32()
    else:
        index, name = cursor.i32(), cursor.text()
    return BoneRecord(index, name, cursor.i32(), cursor.array("<f4", 4, 4, what="matrix rows"))


def _read_mesh(cursor: Cursor, dialect: MeshDialect) -> MeshRecord:
    name = b"" if dialect == MeshDialect.PARTS else cursor.text()
    bone = cursor.i32()
    material = b"" if dialect in WITH_PARTS else cursor.text()
    vertices = cursor.array("<f4", cursor.u32(), VERTEX_FLOATS, what="vertices")
    indices = cursor.array("<u4", cursor.u32(), what="indices")
    parts: tuple[PartRecord, ...] = (PartRecord(material, 0, len(vertices), 0, len(indices)),)
    if dialect in WITH_PARTS:
        parts = tuple(PartRecord(cursor.text(), *(cursor.u32() for _ in range(4))) for _ in cursor.records("parts", 20))
    bounds = cursor.array("<f4", 2, 3, what="corners") if dialect == MeshDialect.AABB else None
    return MeshRecord(name, bone, vertices, indices, parts, bounds)


def _mesh_pieces(mesh: MeshRecord, dialect: MeshDialect) -> Iterator[bytes]:
    if dialect != MeshDialect.PARTS:
        yield text(mesh.name)
    yield i32(mesh.bone)
    if dialect not in WITH_PARTS:
        (whole,) = mesh.parts
        yield text(whole.material)
    yield from (u32(len(mesh.vertices)), f32(mesh.vertices))
    yield from (u32(len(mesh.indices)), np.asarray(mesh.indices, "<u4").tobytes())
    if dialect in WITH_PARTS:
        yield u32(len(mesh.parts))
        for part in mesh.parts:
            yield text(part.material) + u32(part.first_vertex, part.vertex_count, part.first_index, part.index_count)
    if dialect == MeshDialect.AABB:
        points = mesh.vertices[:, POSITION]
        yield f32([points.min(axis=0), points.max(axis=0)] if mesh.bounds is None else mesh.bounds)
