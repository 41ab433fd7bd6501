"""An animator: layers of states that hold motions, and the transitions between them.

A graph may be unfinished or wrong; it is what the user drew. Ids are unique within it and survive renaming.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

ANY_STATE = "*"  # the source of a transition that can start from every state of its layer
EXIT = "*exit"  # the target of a transition that leaves the machine in which its source lies
COPY = "\x1f"  # a copy's id is its original's, this, and more
SLOWEST_CHILD = 0.01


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
    number: float = 0.0
    text: str = ""


@dataclass(frozen=True)
class ClipMotion:
    clip: str  # name; empty when none is chosen
    events: tuple[Event, ...] = ()


@dataclass(frozen=True)
class BlendChild:
    motion: "ClipMotion | BlendTree"
    position: tuple[float, float]  # a 1D tree reads the first alone
    speed: float = 1.0
    offset: float = 0.0  # how far its clips are ahead of the state's progress
    mirror: bool = False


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
    mirror: bool = False
    machine: str = ""  # id of the sub-state machine that it lies in


@dataclass(frozen=True)
class SubMachine:
    id: str
    name: str
    entry: str = ""  # id of a state or a machine in it
    machine: str = ""  # id of the one that it lies in
    position: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Transition:
    id: str
    source: str  # id of a state or a machine, ANY_STATE, or `entry_of` a machine
    target: str  # id of a state or a machine, or EXIT
    conditions: tuple[Condition, ...] = ()
    has_exit_time: bool = True
    exit_time: float = 1.0
    offset: float = 0.0
    duration: float = 0.3  # seconds
    interruptible: bool = False
    to_self: bool = False  # from Any State: may restart the current state
    interrupts: bool = False  # from Any State: may start during any cross-fade

    def restarts(self, state: str) -> bool:
        return state == self.target


@dataclass(frozen=True)
class Layer:
    id: str
    name: str
    states: tuple[State, ...]  # those of its sub-state machines too
    transitions: tuple[Transition, ...] = ()  # in order of priority
    entry: str = ""  # id of a state or a machine
    weight: float = 1.0
    additive: bool = False  # adds each clip's change since its first frame
    mask: tuple[str, ...] | None = None  # exactly the bones it moves; None for all
    weight_parameter: str = ""  # id of a parameter that multiplies the weight
    machines: tuple[SubMachine, ...] = ()

    @property
    def members(self) -> tuple[State | SubMachine, ...]:
        return (*self.states, *self.machines)

    @cached_property
    def names(self) -> dict[str, str]:
        """Of all that a transition can join, by id."""
        entries = {entry_of(machine.id): f"Entry of {machine.name}" for machine in self.machines}
        return {it.id: it.name for it in self.members} | entries | {ANY_STATE: "Any State", EXIT: "Exit"}


@dataclass(frozen=True)
class Graph:
    layers: tuple[Layer, ...]  # the first is the base: its weight, mode and mask don't apply
    parameters: tuple[Parameter, ...] = ()
    blending: Blending = Blending.MATRIX
    root_motion: bool = False  # the clips' travel moves the instance instead of its bones
    target: Target = Target.FULL


def entry_of(machine: str) -> str:
    """The source of the transitions that choose where a sub-state machine starts."""
    return f"*entry:{machine}"


def origin(key: str) -> str:
    """The id of the drawn state or transition that a flattened or translated one was made from."""
    return key.partition(COPY)[0]


def blend_trees(motion: Motion) -> Iterator[BlendTree]:
    """The motion, if it is one, and those in it."""
    if isinstance(motion, BlendTree):
        yield motion
        for child in motion.children:
            yield from blend_trees(child.motion)


def clip_motions(motion: Motion) -> tuple[ClipMotion, ...]:
    """The clips that a motion names itself."""
    if isinstance(motion, BlendTree):
        return tuple(clip for child in motion.children for clip in clip_motions(child.motion))
    if isinstance(motion, DistanceMotion):
        return (motion.motion,)
    return (motion,) if isinstance(motion, ClipMotion) else ()


def played_clips(graph: Graph) -> set[str]:
    states = (state for layer in graph.layers for state in layer.states)
    return {motion.clip for state in states for motion in clip_motions(state.motion)} - {""}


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
    shared = [t for t in transitions if t.source == ANY_STATE and (t.to_self or not t.restarts(state))]
    return shared + [t for t in transitions if t.source == state]


def by_source(transitions: Sequence[Transition]) -> defaultdict[str, list[Transition]]:
    leaving = defaultdict(list)
    for transition in transitions:
        leaving[transition.source].append(transition)
    return leaving
