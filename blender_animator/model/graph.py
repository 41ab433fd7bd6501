"""An animator: layers of states that hold motions, and the transitions between them.

A graph may be unfinished or wrong; it is what the user drew. Ids are unique within it and survive renaming.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

ANY_STATE = "*"  # the source of a transition that can start from every state of its layer


class ParameterKind(StrEnum):
    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    TRIGGER = "trigger"


class Comparison(StrEnum):
    EQUALS = "equals"
    NOT_EQUAL = "not_equal"
    GREATER = "greater"
    LESS = "less"


class Blending(StrEnum):
    MATRIX = "matrix"
    LOCAL = "local"


class Target(StrEnum):
    FULL = "full"
    CLASSIC = "classic"


class DistanceMode(StrEnum):
    TO_TARGET = "to_target"  # show the frame that is as far from its marker as the character is from its target
    ADVANCE = "advance"  # move through the clip by the distance travelled
    SCALE_RATE = "scale_rate"  # play by time, faster or slower to suit the ground speed


@dataclass(frozen=True)
class Parameter:
    id: str
    name: str
    kind: ParameterKind
    default: float = 0.0
    source: str = ""  # the locomotion value that sets it each tick, if any


@dataclass(frozen=True)
class Condition:
    parameter: str  # id
    comparison: Comparison = Comparison.EQUALS
    value: float = 1.0  # a trigger ignores the comparison and the value


@dataclass(frozen=True)
class Event:
    time: float  # progress, 0 to 1
    function: str  # Script::Method


@dataclass(frozen=True)
class ClipMotion:
    clip: str  # name; empty when none is chosen
    events: tuple[Event, ...] = ()


@dataclass(frozen=True)
class BlendChild:
    motion: ClipMotion
    position: tuple[float, float]  # a 1D tree reads the first alone


@dataclass(frozen=True)
class BlendTree:
    parameters: tuple[str, ...]  # ids: one for 1D, two for 2D
    children: tuple[BlendChild, ...]


@dataclass(frozen=True)
class DistanceMotion:
    motion: ClipMotion
    mode: DistanceMode


@dataclass(frozen=True)
class MatchingMotion:
    database: str = ""  # name; empty lets the chooser table decide


Motion = ClipMotion | BlendTree | DistanceMotion | MatchingMotion


@dataclass(frozen=True)
class State:
    id: str
    name: str
    motion: Motion
    loop: bool = True
    speed: float = 1.0
    speed_parameter: str = ""  # id of a parameter that multiplies the speed
    position: tuple[float, float] = (0.0, 0.0)  # top left corner in the editor, pixels, y down


@dataclass(frozen=True)
class Transition:
    id: str
    source: str  # state id or ANY_STATE
    target: str  # state id
    conditions: tuple[Condition, ...] = ()
    has_exit_time: bool = True
    exit_time: float = 1.0
    offset: float = 0.0
    duration: float = 0.3  # seconds
    interruptible: bool = False
    to_self: bool = False  # from Any State: may restart the current state


@dataclass(frozen=True)
class Layer:
    id: str
    name: str
    states: tuple[State, ...]
    transitions: tuple[Transition, ...] = ()  # in order of priority
    entry: str = ""  # state id
    weight: float = 1.0
    additive: bool = False  # adds each clip's change since its first frame
    mask: tuple[str, ...] | None = None  # exactly the bones it moves; None for all


@dataclass(frozen=True)
class Graph:
    layers: tuple[Layer, ...]  # the first is the base: its weight, mode and mask don't apply
    parameters: tuple[Parameter, ...] = ()
    blending: Blending = Blending.MATRIX
    root_motion: bool = False  # the clips' travel moves the instance instead of its bones
    target: Target = Target.FULL


def clip_motions(motion: Motion) -> tuple[ClipMotion, ...]:
    """The clips that a motion names itself."""
    if isinstance(motion, BlendTree):
        return tuple(child.motion for child in motion.children)
    if isinstance(motion, DistanceMotion):
        return (motion.motion,)
    return (motion,) if isinstance(motion, ClipMotion) else ()


def graph_of_clips(clips: list[str]) -> Graph:
    """One looping state a clip, in a grid, with the first as the entry."""
    rows = max(round((2.5 * len(clips)) ** 0.5), 1)
    states = tuple(
        State(f"state{place}", name, ClipMotion(name), position=(250.0 * (place // rows), 100.0 * (place % rows)))
        for place, name in enumerate(clips)
    )
    return Graph((Layer("base", "Base", states, entry=states[0].id if states else ""),))


def tried_from(state: str, transitions: Sequence[Transition]) -> list[Transition]:
    """Those that can leave a state, in the order they are tried: Any State's, then its own."""
    shared = [t for t in transitions if t.source == ANY_STATE and (t.to_self or t.target != state)]
    return shared + [t for t in transitions if t.source == state]
