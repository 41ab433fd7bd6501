"""What an export writes, and for which engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from ..classic.clip_file import ClipDialect
from ..classic.mesh_file import MeshDialect


class Parts(StrEnum):
    EVERYTHING = "everything"
    CLIPS = "clips"  # the character's clips join or replace those already exported; the descriptor and DDS follow
    ANIMATOR = "animator"  # the graph alone, on the clips already exported


@dataclass(frozen=True)
class Game:
    """A game's other places, for an export into its Resources folder."""

    descriptors: Path  # the folder from which it reads model descriptors
    scene: Path | None = None  # a scene or prefab in which to update or add one object
    object_name: str = ""  # empty for the one that has this model
    source: Path | None = None  # its C++ code, against which events are checked


@dataclass(frozen=True)
class ExportOptions:
    mesh_dialect: MeshDialect = MeshDialect.STANDARD
    clip_dialect: ClipDialect = ClipDialect.STANDARD
    max_bones: int = 250
    max_frames: int = 500
    parts: Parts = Parts.EVERYTHING
    ascii_names: bool = True
    keep_materials: bool = False  # leave an existing material file and its images alone
    extra_files: Mapping[str, bytes] = field(default_factory=dict)  # by bare name, for the model's folder
    game: Game | None = None
