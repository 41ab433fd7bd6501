"""Small characters and graphs for testing the runtime."""

import random
from dataclasses import replace

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.graph import (
    ANY_STATE,
    EXIT,
    BlendChild,
    Blending,
    BlendTree,
    ClipMotion,
    Comparison,
    Condition,
    Event,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    SubMachine,
    Transition,
    entry_of,
)
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import build_asset

LENGTHS = {"one": 1.0, "half": 0.5, "two": 2.0, "odd": 0.7}
PARAMETERS = (
    Parameter("go", "go", ParameterKind.BOOL),
    Parameter("mode", "mode", ParameterKind.INT),
    Parameter("x", "x", ParameterKind.FLOAT),
    Parameter("y", "y", ParameterKind.FLOAT, 1.0),
    Parameter("hit", "hit", ParameterKind.TRIGGER),
    Parameter("jump", "jump", ParameterKind.TRIGGER),
)


def _skeleton():
    bind = np.tile(np.eye(4), (5, 1, 1))
    bind[:, :3, 3] = [(0, 0, 0), (0, 0, 1), (0, 0, 1.5), (0.5, 0, 1.5), (0.1, 0, 0.1)]
    return Skeleton(("root", "hips", "chest", "hand", "foot"), np.array([-1, 0, 1, 2, 1]), bind)


SKELETON = _skeleton()


def waving_clip(name, seconds, seed=0, velocity=(0, 0), turn=0.0):
    """Every bone but the root swings. The root moves at `velocity` in its own frame, turning `turn` rad/s."""
    rng, times = np.random.default_rng(seed), np.linspace(0, seconds, round(seconds * 30) + 1)
    rest = SKELETON.rest
    wave = np.sin(2 * np.pi * times / seconds)[:, None, None]
    angles = rng.normal(0, 0.3, (5, 3)) + wave * rng.normal(0, 0.3, (5, 3))
    angles[:, 0] = np.outer(times, (0, 0, turn))
    translation = np.tile(rest.translation, (len(times), 1, 1))
    way = complex(*velocity) * ((np.exp(1j * turn * times) - 1) / (1j * turn) if turn else times)
    translation[:, 0, 0], translation[:, 0, 1] = way.real, way.imag
    scale = 1 + wave * rng.normal(0, 0.05, (5, 3)) * (np.arange(5) > 1)[:, None]
    return Clip(name, 30.0, Pose.scaled(translation, quaternions.from_rotation_vector(angles), scale))


CLIPS = tuple(waving_clip(name, seconds, seed) for seed, (name, seconds) in enumerate(LENGTHS.items()))


def character(graph, clips=CLIPS):
    return build_asset(Character("Test", SKELETON, clips=tuple(clips), graph=graph))


def state(name, clip="one", events=(), **settings):
    """`events` are (time, function) pairs."""
    motion = ClipMotion(clip, tuple(Event(*event) for event in events)) if isinstance(clip, str) else clip
    return State(name, name, motion, **settings)


def tree(parameters, *children):
    """`children` are (clip, x, y, *events)."""
    return BlendTree(
        tuple(parameters),
        tuple(BlendChild(state("", clip, events).motion, (x, y)) for clip, x, y, *events in children),
    )


def link(source, target, *when, at=None, duration=0.0, **settings):
    """A cut unless told. `when` are names of parameters that must be true, or (name, comparison, value)."""
    conditions = tuple(Condition(c) if isinstance(c, str) else Condition(c[0], Comparison(c[1]), c[2]) for c in when)
    key = settings.pop("id", f"{source}>{target}")
    exit_time = 1.0 if at is None else at
    return Transition(key, source, target, conditions, at is not None, exit_time, duration=duration, **settings)


def layer(states, transitions=(), name="Base", **settings):
    settings.setdefault("entry", states[0].id if states else "")
    return Layer(name, name, tuple(states), tuple(transitions), **settings)


def machine(name, entry="", inside=""):
    return SubMachine(name, name, entry, inside)


def child(motion, x, y=0, **settings):
    return BlendChild(ClipMotion(motion) if isinstance(motion, str) else motion, (x, y), **settings)


def graph(states, transitions=(), above=(), machines=(), **settings):
    settings.setdefault("blending", Blending.LOCAL if above else Blending.MATRIX)
    return Graph((layer(states, transitions, machines=tuple(machines)), *above), PARAMETERS, **settings)


def random_value(rng, name):
    return {
        "mode": rng.randrange(3),
        "x": rng.choice([-1, 0, 0.25, 0.5, 1, rng.random()]),
        "y": rng.choice([0, 0.5, 1, 2]),
    }.get(name, rng.random() < 0.7)


def random_graph(seed, layers=1, trees=True, **settings):
    """Round numbers are likely, so that things often happen at the same instant."""
    rng = random.Random(seed)
    above = [
        layer(*_random_layer(rng, trees), name=f"Layer{n}", weight=rng.random(), additive=rng.random() < 0.5)
        for n in range(1, layers)
    ]
    return graph(*_random_layer(rng, trees), above, **settings)


def random_nested_graph(seed, layers=1, **settings):
    """With sub-state machines, nested trees, mirrors, interruptions, weight parameters and events that carry values."""
    plain, rng = random_graph(seed, layers, **settings), random.Random(-seed)
    return replace(plain, layers=tuple(_nested_layer(rng, it) for it in plain.layers))


def _nested_layer(rng, plain):
    def motion(drawn, depth=0):
        if isinstance(drawn, ClipMotion):
            carried = [(0, ""), (2.5, ""), (0, "left")]
            return replace(drawn, events=tuple(Event(e.time, e.function, *rng.choice(carried)) for e in drawn.events))
        children = [
            replace(
                it,
                motion=motion(drawn if depth < 2 and rng.random() < 0.3 else it.motion, depth + 1),
                speed=rng.choice([1, 1, 0.5, 3]),
                offset=rng.choice([0, 0, 0.25, 0.5, rng.random()]),
                mirror=rng.random() < 0.3,
            )
            for it in drawn.children
        ]
        return BlendTree(("x" if depth != 1 else "y",), tuple(children))

    homes = {}
    for key in [f"M{n}" for n in range(rng.randint(1, 3))] + [it.id for it in plain.states]:
        homes[key] = rng.choice(["", *(other for other in homes if other[0] == "M")])
    names = [key for key in homes if key[0] == "M"]
    entries = {name: rng.choice([key for key, home in homes.items() if home == name] or [""]) for name in ["", *names]}
    states = [replace(s, motion=motion(s.motion), mirror=rng.random() < 0.3, machine=homes[s.id]) for s in plain.states]
    transitions = [
        replace(t, target=rng.choice([t.target, t.target, EXIT, rng.choice(names)]), interrupts=rng.random() < 0.6)
        for t in plain.transitions
    ]
    for number, like in enumerate(rng.choices(plain.transitions, k=5)):
        source, target = rng.choice([*names, *map(entry_of, names)]), rng.choice([*homes, EXIT])
        transitions.append(replace(like, id=f"B{number}", source=source, target=target))
    return replace(
        plain,
        states=tuple(states),
        transitions=tuple(transitions),
        entry=entries[""],
        machines=tuple(machine(name, entries[name], homes[name]) for name in names),
        weight_parameter=rng.choice(["", "x", "y", "go"]),
    )


def _random_layer(rng, trees):
    def moment():
        return rng.choice([0, 0, 0.25, 0.5, 1, 1, rng.random()])

    def events():
        return [(moment(), f"Script::On{rng.randrange(1000)}") for _ in range(rng.choice([0, 0, 1, 3]))]

    def motion():
        if trees and rng.random() < 0.25:
            return tree("x", *[(rng.choice(list(LENGTHS)), x, 0, *events()) for x in rng.sample([0, 0.5, 1], 3)])
        return rng.choice(list(LENGTHS))

    def condition():
        name = rng.choice(["go", "mode", "x", "hit", "jump"])
        comparisons = ["equals", "not_equal"] if name == "go" else list(Comparison)
        return name, rng.choice(comparisons), float(random_value(rng, name))

    names = [f"S{n}" for n in range(rng.randint(2, 5))]
    states = [
        state(
            name,
            motion(),
            events(),
            loop=rng.random() < 0.7,
            speed=rng.choice([1, 1, 1, 2, 0.5, 0, 7.3]),
            speed_parameter=rng.choice(["", "", "", "y"]),
        )
        for name in names
    ]
    transitions = [
        link(
            rng.choice([*names, *names, ANY_STATE]),
            rng.choice(names),
            *[condition() for _ in range(rng.choice([0, 1, 1, 2]))],
            at=rng.choice([None, None, None, moment(), 1, 2.5]),
            duration=rng.choice([0, 0.1, 0.25, 0.3, 1, rng.random()]),
            offset=rng.choice([0, 0, moment()]),
            interruptible=rng.random() < 0.4,
            to_self=rng.random() < 0.3,
            id=f"T{n}",
        )
        for n in range(rng.randint(3, 12))
    ]
    return states, transitions


SIZES = {clip.name: (clip.frames, clip.rate) for clip in CLIPS}


def story(animator, seconds, dt, sets=()):
    """What happens to instance 0, as "0 A, 0.5 B". `sets` are (time, name, value)."""
    told = []
    for step in range(max(round(seconds / dt), 1)):
        for time, name, value in sets:
            if abs(time - step * dt) < 1e-9:
                animator.set(name, value)
        told += [f"{round(h.time, 4):g} {h.name}" for h in animator.step(min(dt, seconds)).of(0)]
    return ", ".join(told)
