"""Everything that one export holds."""

from dataclasses import dataclass

from .clip import Clip
from .graph import Graph
from .locomotion import LocomotionSet
from .mesh import DetailLevel, Material, Mesh
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Character:
    """A model with its animation. A static model is one without clips."""

    name: str
    skeleton: Skeleton
    meshes: tuple[Mesh, ...] = ()
    materials: tuple[Material, ...] = ()
    clips: tuple[Clip, ...] = ()  # in animIndex order, with distinct names
    graph: Graph | None = None
    locomotion: LocomotionSet | None = None
    detail_levels: tuple[DetailLevel, ...] = ()  # finest first
