"""A graph as a runtime plays it. References are indices, and nothing in it is unfinished or dead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from .arrays import Floats, Ints
from .columns import Column, NonNegative, Positive, Share
from .graph import Blending, Comparison, DistanceMode, ParameterKind
from .locomotion import LOCOMOTION_VALUES

INSTANT = 1e-9  # seconds; times that differ by no more are equal
NONE = -1
MOST_SLOTS = 32  # clips that one state plays at once
MOST_TREE_DEPTH = 8

OptionalParameter = Annotated[int, Column(index="parameters", least=NONE)]


class StateKind(StrEnum):
    TIMED = "timed"  # a clip or a blend tree
    DISTANCE = "distance"
    MATCHING = "matching"


@dataclass(frozen=True)
class CompiledParameter:
    id: str  # ids let a runtime carry on after an edit
    name: str
    kind: ParameterKind
    default: float
    source: Annotated[int, Column(least=NONE, most=len(LOCOMOTION_VALUES) - 1)]  # the locomotion value that sets it


@dataclass(frozen=True)
class CompiledCondition:
    parameter: Annotated[int, Column(index="parameters")]
    comparison: Comparison = Comparison.EQUALS
    value: float = 1.0


@dataclass(frozen=True)
class CompiledEvent:
    time: Share
    function: str
    number: float = 0.0
    text: str = ""


@dataclass(frozen=True)
class CompiledMotion:
    clip: Annotated[int, Column(index="animation.clips", least=NONE)]  # with none, lower layers show
    seconds: Positive  # from progress 0 to 1, at a blend tree child's speed
    events: tuple[CompiledEvent, ...] = ()  # in time order, by the state's progress
    offset: Share = 0.0  # how far the clip is ahead of the state's progress


@dataclass(frozen=True, eq=False)
class BlendSpace:
    """Distinct points in rising order, triangulated where they span a plane. In one dimension, y is 0."""

    inputs: Annotated[tuple[OptionalParameter, ...], Column(fewest=1)]  # for x, and perhaps y; none reads as 0
    points: Annotated[Floats, Column("f64", (2,), fewest=1)]
    children: Annotated[Ints, Column("i32", per="points", index="motions", least=NONE)]
    subtrees: Annotated[Ints, Column("i32", per="points", index="trees", least=NONE)]  # where a point has no motion
    triangles: Annotated[Ints, Column("i32", (3,), index="points")]
    barycentric: Annotated[Floats, Column("f64", (3, 3), per="triangles")]  # from (x, y, 1) to the corners' weights
    outline: Annotated[Ints, Column("i32", (2,), index="points")]

    @property
    def slots(self) -> int:
        """The most children that play at once."""
        return 3 if len(self.triangles) else min(len(self.points), 2)


def most_clips(trees: Sequence[BlendSpace]) -> int:
    """That a state with these trees plays at once."""
    most = {NONE: 1}
    for place, tree in reversed(list(enumerate(trees))):
        most[place] = sum(sorted(most[subtree] for subtree in tree.subtrees.tolist())[-tree.slots :])
    return most.get(0, 1)


@dataclass(frozen=True)
class CompiledTransition:
    id: str
    target: Annotated[int, Column(index="states")]
    conditions: tuple[Annotated[int, Column(index="graphs.conditions")], ...]
    exit_time: Annotated[float, Column(least=-math.inf)]  # minus infinity where it has none
    offset: NonNegative
    duration: NonNegative  # seconds; 0 is a cut
    interruptible: bool
    interrupts: bool = False  # may start during a cross-fade that isn't interruptible


@dataclass(frozen=True)
class CompiledState:
    id: str
    name: str
    kind: StateKind
    loop: bool
    speed: NonNegative
    speed_parameter: OptionalParameter
    motions: Annotated[tuple[CompiledMotion, ...], Column(fewest=1)]  # one, or a blend tree's clips, depth first
    trees: tuple[BlendSpace, ...]  # none, or the blend tree and those in it, each after its parent
    choices: tuple[Annotated[int, Column(index="transitions")], ...]  # in the order they are tried
    exit_times: tuple[float, ...]  # the distinct ones of its choices, rising
    curve: Annotated[int, Column(index="locomotion.database.curves", least=NONE)] = NONE
    distance_mode: DistanceMode = DistanceMode.ADVANCE
    chooser: Annotated[int, Column(index="locomotion.choosers", least=NONE)] = NONE


@dataclass(frozen=True, eq=False)
class CompiledLayer:
    id: str
    name: str
    empty: bool  # its one state only stands in, and is never reported
    weight: Share
    additive: bool
    mask: Annotated[Floats, Column("f32", per="skeleton.names", least=0, most=1)]
    entry: Annotated[int, Column(index="states")]
    states: tuple[CompiledState, ...]
    transitions: tuple[CompiledTransition, ...]
    weight_parameter: OptionalParameter = NONE


@dataclass(frozen=True, eq=False)
class CompiledGraph:
    blending: Blending
    parameters: tuple[CompiledParameter, ...]
    conditions: tuple[CompiledCondition, ...]  # distinct
    layers: Annotated[tuple[CompiledLayer, ...], Column(fewest=1)]
