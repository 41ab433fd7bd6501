"""What an export writes, and for which engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ...model.root_options import RootOptions
from ...offline.asset import AUTOMATIC
from ..classic.clip_file import ClipDialect
from ..classic.descriptor import USUAL_BONES, USUAL_FRAMES
from ..classic.mesh_file import MeshDialect
from ..folder.layout import Game


class Parts(StrEnum):
    EVERYTHING = "everything"
    CLIPS = "clips"  # the character's clips join or replace those already exported; the descriptor and DDS follow
    ANIMATOR = "animator"  # the graph alone, on the clips already exported


@dataclass(frozen=True)
class ExportOptions:
    mesh_dialect: MeshDialect = MeshDialect.STANDARD
    clip_dialect: ClipDialect = ClipDialect.STANDARD
    max_bones: int = USUAL_BONES
    max_frames: int = USUAL_FRAMES
    parts: Parts = Parts.EVERYTHING
    ascii_names: bool = True
    keep_materials: bool = False  # leave an existing material file and its images alone
    extra_files: Mapping[str, bytes] = field(default_factory=dict)  # by bare name, for the model's folder
    game: Game | None = None
    precision: float = AUTOMATIC  # of the runtime file's clips, in metres on the skin
    runtime_only: bool = False  # write nothing but the runtime file and the images
    transform_texture: bool = True
    root_options: Mapping[str, RootOptions] = field(default_factory=dict)  # for clips that a partial export reads back
