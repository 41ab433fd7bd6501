"""The sample as plain data, with its graph. Needs no Blender."""

from ..model.character import Character
from ..model.graph import (
    ClipMotion,
    Comparison,
    Condition,
    Event,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from .body import body
from .clips import basic_clips, travelling_clips
from .loft import palette_material
from .skeleton import SKELETON

NAME = "Sample"


def sample_character() -> Character:
    return Character(NAME, SKELETON, (body(),), (palette_material(),), basic_clips() + travelling_clips(), _graph())


def _graph() -> Graph:
    """Keeps to what the classic engine plays the same, so that it works in any game."""
    parameters = (
        Parameter("speed", "Speed", ParameterKind.FLOAT),
        Parameter("jump", "Jump", ParameterKind.BOOL),
        Parameter("attack", "Attack", ParameterKind.BOOL),
    )
    steps = Event(0.26, "Player::Footstep"), Event(0.76, "Player::Footstep")
    strides = Event(0.39, "Player::Footstep"), Event(0.89, "Player::Footstep")
    states = (
        State("idle", "Idle", ClipMotion("Idle"), position=(0, 0)),
        State("walk", "Walk", ClipMotion("Walk", steps), position=(300, 0)),
        State("run", "Run", ClipMotion("Run", strides), position=(600, 0)),
        State("jump", "Jump", ClipMotion("Jump"), loop=False, position=(300, -220)),
        State("attack", "Attack", ClipMotion("Attack", (Event(0.43, "Player::Hit"),)), loop=False, position=(300, 220)),
    )
    transitions = []
    for source in ("idle", "walk", "run"):
        transitions += [_when(source, action, Condition(action), 0.12) for action in ("jump", "attack")]
    for slower, faster, speed in (("idle", "walk", 0.1), ("walk", "run", 2.5)):
        transitions.append(_when(slower, faster, Condition("speed", Comparison.GREATER, speed), 0.25))
        transitions.append(_when(faster, slower, Condition("speed", Comparison.LESS, speed), 0.25))
    transitions += [Transition(f"{s}-idle", s, "idle", exit_time=0.9, duration=0.1) for s in ("jump", "attack")]
    return Graph((Layer("base", "Base", states, tuple(transitions), entry="idle"),), parameters)


def _when(source: str, target: str, condition: Condition, duration: float) -> Transition:
    return Transition(f"{source}-{target}", source, target, (condition,), has_exit_time=False, duration=duration)
