"""What distance matching and motion matching play and search."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from .arrays import Bools, Floats, Ints
from .clip_table import ClipTable
from .columns import Bone, Column, NonNegative, Positive, Shared, Unbounded
from .distance_curve import DistanceCurve
from .locomotion import (
    LOCOMOTION_VALUES,
    DatabaseKind,
    Feature,
    FeatureKind,
    LocomotionSet,
    Matching,
    Movement,
    Thresholds,
    TrajectorySettings,
)
from .skeleton import Skeleton

DIRECTIONS = 8  # in a grid of loops, evenly spaced to the left from straight ahead


@dataclass(frozen=True)
class BipedBones:
    """Pairs are left, right."""

    hips: Bone
    feet: tuple[Bone, Bone]  # the ankles
    toes: tuple[Bone, Bone]  # the ankles again where there are no toes
    thighs: tuple[Bone, Bone] | None  # None where the feet don't hang from legs, so that IK can't move them
    knees: tuple[Bone, Bone] | None
    legs: tuple[Bone, ...]  # every bone on the way from a root to a foot
    left: tuple[float, float, float]  # the body's left in the space of the hips
    size: Positive  # 1 for an adult's legs; scales every distance and speed that we assume
    sole: float  # metres from the ground up to a planted toe


@dataclass(frozen=True, eq=False)
class Features:
    """The numbers that motion matching compares. A cost is the squared distance between two rows."""

    schema: Annotated[tuple[Feature, ...], Column(fewest=1)]
    widths: Annotated[Ints, Column("i32", per="schema", least=1)]  # each feature's number of columns
    mean: Annotated[Floats, Column("f64")]  # (columns,)
    scale: Annotated[Floats, Column("f64", per="mean", least=0)]  # the weight over the feature's spread
    values: Annotated[Floats, Column("f32")]  # row after row: (raw - mean) * scale

    @cached_property
    def rows(self) -> Floats:
        return self.values.reshape(-1, len(self.mean))

    @cached_property
    def columns(self) -> tuple[slice, ...]:
        """Of each feature."""
        ends = np.cumsum(self.widths).tolist()
        return tuple(map(slice, [0, *ends], ends))

    def columns_of(self, *kinds: FeatureKind) -> Bools:
        return np.repeat([feature.kind in kinds for feature in self.schema], self.widths)

    @property
    def labels(self) -> list[str]:
        return [f"{feature.bone} {feature.kind}".replace("_", " ").strip() for feature in self.schema]


@dataclass(frozen=True)
class Take:
    """A stretch of a clip, seen from a root on the ground that faces -Y."""

    start: NonNegative  # seconds into the clip
    mirrored: bool
    loop: bool  # its last frame repeats its first
    jumps: bool  # it ends in the air, and so holds its last pose until the character lands
    pace: Positive  # at which it plays as fast as its clip; 1 but for a baked loop, which has a fixed number of frames


@dataclass(frozen=True, eq=False)
class TakeCurve:
    take: Annotated[int, Column(index="takes")]
    speed: float  # m/s at which the take cruises
    distance: DistanceCurve
    mirror: Annotated[int, Column(index="takes", least=-1)]  # a stop's mirror image
    toes: Annotated[Floats, Column("f32", (2, 2))]  # a stop's, over the ground from its root, for each frame


@dataclass(frozen=True, eq=False)
class LoopGrid:
    """Looping takes in a row: an idle, steps on the spot, and then DIRECTIONS for each speed, all in phase."""

    idle: Annotated[int, Column(index="takes")]
    speeds: Annotated[Floats, Column("f64", least=1e-9, fewest=1)]  # rising

    @property
    def takes(self) -> range:
        return range(self.idle, self.idle + 2 + DIRECTIONS * len(self.speeds))


@dataclass(frozen=True, eq=False)
class PoseDatabase:
    """Takes end to end, a row a frame at one rate. Those that are searched come first."""

    skeleton: Annotated[Skeleton, Shared("skeleton")]
    body: BipedBones
    rate: Annotated[float, Column(least=1, most=1000)]
    poses: ClipTable  # a clip for each take, named after the one it comes from
    takes: Annotated[tuple[Take, ...], Column(per="poses.clips", fewest=1)]
    roots: Annotated[Floats, Column("f32", (3,))]  # x, y and unwrapped heading in the clip's space
    velocities: Annotated[Floats, Column("f32", (3,), per="roots")]  # the root's, in its own space
    contacts: Annotated[Floats, Column("f32", (2,), per="roots", least=0, most=1)]  # 1 where a toe is planted
    swings: Annotated[Floats, Column("f32", (2,), per="roots", least=0)]  # metres that a toe has to go until then
    features: Features | None  # a row for each frame of the searched takes
    curves: tuple[TakeCurve, ...]
    grids: tuple[LoopGrid, ...]

    @cached_property
    def loops(self) -> Bools:
        return np.array([take.loop for take in self.takes], bool)

    @cached_property
    def jumps(self) -> Bools:
        return np.array([take.jumps for take in self.takes], bool)

    @cached_property
    def paces(self) -> Floats:
        return np.array([take.pace for take in self.takes])

    @cached_property
    def take_of_row(self) -> Ints:
        return np.repeat(np.arange(len(self.takes)), self.poses.frames)

    def root_of(self, take: int) -> Floats:
        """Shape (frames, 3)."""
        return self.roots[self.poses.rows_of(take)].astype(float)


@dataclass(frozen=True, eq=False)
class SearchSet:
    """The poses of some of the user's databases."""

    databases: tuple[str, ...]  # names
    takes: Annotated[Ints, Column("i32", index="database.takes", fewest=1)]
    rows: Annotated[Ints, Column("i32", index="database.roots", fewest=1)]  # that a search may jump to, rising
    end_costs: Annotated[Floats, Column("f32", per="rows", least=0)]  # added to rows that will soon run out
    directions: Annotated[Floats, Column("f64")]  # the angles from straight ahead in which they travel
    path_weights: Annotated[Floats, Column("f32")]  # of each column and the end cost, in a search for the path alone
    kind: DatabaseKind  # BLEND where it has nothing but its grid; `takes` is then the idle
    grid: Annotated[int, Column(index="database.grids", least=-1)]  # stands in where the takes can't follow


@dataclass(frozen=True)
class CompiledTest:
    """Passes when low <= value <= high, unless negated."""

    value: Annotated[int, Column(least=0, most=len(LOCOMOTION_VALUES) - 1)]  # a locomotion value
    low: Unbounded
    high: Unbounded
    negate: bool


@dataclass(frozen=True)
class CompiledRow:
    tests: tuple[CompiledTest, ...]
    search_set: Annotated[int, Column(index="search_sets", least=-1)]  # a row with none is passed over


@dataclass(frozen=True)
class CompiledChooser:
    rows: tuple[CompiledRow, ...]
    fallback: Annotated[int, Column(index="search_sets")]


@dataclass(frozen=True, eq=False)
class CompiledLocomotion:
    movement: Movement
    trajectory: TrajectorySettings  # long enough for the features
    thresholds: Thresholds
    matching: Matching
    database: PoseDatabase | None
    search_sets: tuple[SearchSet, ...]
    choosers: tuple[CompiledChooser, ...]
    graph: Annotated[int, Column(index="graphs", least=-1)]  # the one that plays when it is driven, if any can
    warnings: tuple[str, ...]  # what was wrong with the setup but could be worked around

    @property
    def settings(self) -> LocomotionSet:
        """As much of the user's settings as playing needs."""
        return LocomotionSet(
            movement=self.movement,
            trajectory=self.trajectory,
            thresholds=self.thresholds,
            matching=self.matching,
            schema=(),
        )
