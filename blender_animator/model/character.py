"""Everything that one export holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .asset import Asset
from .clip import Clip
from .curves import Curve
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
    clips: Sequence[Clip] = ()  # in animIndex order, with distinct names
    graph: Graph | None = None
    locomotion: LocomotionSet | None = None
    detail_levels: tuple[DetailLevel, ...] = ()  # finest first
    frame_limit: int = 0  # that longer clips are thinned to in the classic files; 0 where none is
    curves: tuple[Curve, ...] = ()  # shape keys, keyed properties, and the visibility of meshes that clips switch
    baked_curves: frozenset[str] = frozenset()  # properties whose work as drivers' inputs is in the clips already
    asset: Asset | None = field(default=None, init=False)  # `replace` drops it, so it is never stale

    def with_asset(self, asset: Asset | None) -> "Character":
        character = replace(self)
        object.__setattr__(character, "asset", asset)
        return character
