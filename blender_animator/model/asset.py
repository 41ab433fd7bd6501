"""All that a runtime plays. `offline` builds it, and the runtime file holds it."""

from dataclasses import dataclass, field
from typing import Annotated

from .arrays import Floats
from .clip_table import ClipTable
from .columns import Column, NonNegative
from .compiled_graph import CompiledGraph
from .compiled_ik import CompiledIK
from .curves import Curve
from .pose_database import CompiledLocomotion
from .skeleton import AssetSkeleton


@dataclass(frozen=True, eq=False)
class Asset:
    skeleton: AssetSkeleton
    precision: NonNegative  # metres on the skin that the clips were compressed to; 0 where they are exact
    error: NonNegative  # metres by which no vertex is further off, in any frame
    named_curves: tuple[Curve, ...] = field(default=(), kw_only=True)  # with one for every mesh and shape key
    animation: ClipTable  # in place under root motion
    named_clips: Annotated[int, Column(least=0)]  # the character's own; rest and idle poses follow them
    frame_limit: Annotated[int, Column(least=0)]  # longer clips have this many frames in the transform texture, or 0
    root_motion: Annotated[Floats, Column("f32", (3,))]  # x, y and heading for each row of `animation`, or no rows
    root_height: Annotated[Floats, Column("f32")]  # for each row of `root_motion`, or no rows where no clip rises
    graphs: Annotated[tuple[CompiledGraph, ...], Column(fewest=1)]  # the user's, and perhaps one for locomotion
    locomotion: CompiledLocomotion | None
    ik: CompiledIK | None = field(default=None, kw_only=True)  # for a character with legs and locomotion settings
