"""A graph as the classic engine holds it once it has loaded its Animator XML."""

from dataclasses import dataclass
from typing import Annotated

from .columns import Column, NonNegative
from .compiled_graph import NONE, CompiledCondition, CompiledParameter


@dataclass(frozen=True)
class ClassicEvent:
    time: float
    function: str


@dataclass(frozen=True)
class ClassicTransition:
    id: str  # of the drawn one that it was made from
    target: Annotated[int, Column(index="states")]
    conditions: tuple[Annotated[int, Column(index="classic_graph.conditions")], ...]
    has_exit_time: bool
    exit_time: float
    offset: NonNegative
    duration: NonNegative


@dataclass(frozen=True)
class ClassicState:
    name: str
    clip: Annotated[int, Column(index="animation.clips")]
    loop: bool
    speed: NonNegative
    events: tuple[ClassicEvent, ...]
    choices: tuple[Annotated[int, Column(index="transitions")], ...]  # those that the engine looks at, in order
    choice_at_load: Annotated[int, Column(index="transitions", least=NONE)]  # stands until a parameter is set


@dataclass(frozen=True)
class ClassicGraph:
    parameters: tuple[CompiledParameter, ...]
    conditions: tuple[CompiledCondition, ...]
    empty: bool  # its one state only stands in, and is never reported
    entry: Annotated[int, Column(index="states")]
    states: tuple[ClassicState, ...]
    transitions: tuple[ClassicTransition, ...]
