"""Levels of detail. They hold what a .mesh would, in engine space, so a game draws them with the same code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.errors import Report
from ...model.mesh import DetailLevel, Mesh
from ...model.skeleton import Skeleton
from ..classic import space
from ..classic.binary import encode_name
from ..classic.mesh_file import VERTEX_FLOATS, MeshRecord, PartRecord
from ..classic.mesh_reading import meshes_of
from ..classic.mesh_writing import engine_vertices
from .arrays import ArrayFile, array_files, read_array_file

KIND, VERSION = "detail", 1


def detail_files(stem: str, levels: Sequence[DetailLevel]) -> dict[str, bytes]:
    """The meshes must already use the .mesh file's bones."""
    arrays: dict[str, NDArray[Any]] = {}
    entries = []
    for number, level in enumerate(levels):
        meshes = []
        for place, mesh in enumerate(level.meshes):
            names = {kind: f"level{number}.mesh{place}.{kind}" for kind in ("vertices", "indices")}
            arrays[names["vertices"]] = engine_vertices(mesh)
            arrays[names["indices"]] = space.swap_winding(mesh.triangles).ravel().astype(np.uint32)
            meshes.append({"name": mesh.name, "material": mesh.material, "bone": mesh.bone, **names})
        entries.append({"below_pixels": float(level.below_pixels), "meshes": meshes})
    return array_files(stem, KIND, VERSION, {"levels": entries}, arrays)


def read_detail_levels(path: Path, skeleton: Skeleton, report: Report) -> tuple[DetailLevel, ...]:
    """On the .mesh file's skeleton, shear helpers included."""
    file = read_array_file(path, KIND, VERSION)
    try:
        return tuple(
            DetailLevel(_meshes(file, level["meshes"], skeleton, report), float(level["below_pixels"]))
            for level in file.data["levels"]
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise file.damaged(f"its list of levels is malformed ({error})") from error


def _meshes(file: ArrayFile, entries: list[dict[str, Any]], skeleton: Skeleton, report: Report) -> tuple[Mesh, ...]:
    records = []
    for entry in entries:
        vertices = file.array(entry["vertices"], None, VERTEX_FLOATS).astype(np.float32)
        indices = file.array(entry["indices"], None).astype(np.uint32)
        whole = PartRecord(encode_name(entry["material"]), 0, len(vertices), 0, len(indices))
        records.append(MeshRecord(encode_name(entry["name"]), max(int(entry["bone"]), 0), vertices, indices, (whole,)))
    return tuple(meshes_of(records, skeleton, file.path, report))
