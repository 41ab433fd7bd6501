"""The characters and inputs of the traces. `python -m tests.conformance.make` writes them out."""

import random
from dataclasses import replace

import numpy as np

from blender_animator.model.character import Character
from blender_animator.model.curves import Curve
from blender_animator.model.graph import ANY_STATE, Blending
from blender_animator.model.locomotion import Chooser, ClipRange, Database
from blender_animator.model.root_options import RootOptions
from blender_animator.offline.asset import build_asset
from tests.offline.clips.test_compression import tangle
from tests.support.faces import VALUE, VISIBILITY, keyed
from tests.support.graphs import (
    CLIPS,
    PARAMETERS,
    SKELETON,
    graph,
    layer,
    link,
    random_nested_graph,
    random_value,
    state,
    tree,
    waving_clip,
)
from tests.support.locomotion import walker


def steps(seed, count, lengths):
    rng, names = random.Random(seed), [parameter.name for parameter in PARAMETERS]
    changes = [{it: float(random_value(rng, it)) for it in rng.sample(names, rng.randrange(4))} for _ in range(count)]
    return [{"dt": rng.choice(lengths), "set": change} for change in changes]


def of(drawn, clips):
    curves = Curve("Grip", VALUE, 0.25), Curve("Blink", VALUE, 0.0), Curve("Sword", VISIBILITY, 1.0)
    return Character("Test", SKELETON, clips=tuple(clips), graph=drawn, curves=curves)


def travelling():
    ways = [((0, -1.5), 0), ((0.5, -3), 1.2), ((-1, 0), -0.7), ((0, 0.8), 4)]
    clips = [waving_clip(it.name, it.seconds, n, *way) for n, (it, way) in enumerate(zip(CLIPS, ways, strict=True))]
    clips[0].keys.translation[:, 0, 2] = np.linspace(0, 0.3, clips[0].frames)
    first, second, third, last = replace(clips[0], root=RootOptions(height=True)), *clips[1:]
    return keyed(first, {"Sword": (1, 0, 0, 1)}, Grip=(0, 2, 1)), keyed(second, {"Sword": 0}, Blink=1), third, last


def compression(blending):
    """Shear, mirrored and collapsed bones, whole spins, and clips of two to four frames."""
    character = replace(tangle(3, size=0.2), meshes=())
    names = [clip.name for clip in character.clips]
    transitions = [link(a, b, at=1, duration=0.02) for a, b in zip(names, [*names[1:], names[0]], strict=True)]
    drawn = graph([state(name, name) for name in names], transitions, blending=blending)
    return replace(character, graph=drawn), [{"dt": dt, "set": {}} for dt in [0.023] * 12 + [0.13] * 10]


def interruptions(blending):
    """A new blend at every step, so that frozen samples pile up past eight."""

    def restless(first, shared):
        states = [first, state("B", "half"), state("C", tree("x", ("two", 0, 0), ("odd", 1, 0)))]
        ways = [link(ANY_STATE, it.id, ("mode", "equals", n)) for n, it in enumerate(states)]
        return layer(states, [replace(it, duration=0.6, interruptible=True) for it in ways], **shared)

    above = [
        restless(state("A", ""), {"name": "Arms", "weight": 0.8, "mask": ("chest", "hand")}),
        restless(state("A", "odd"), {"name": "Breath", "weight": 0.5, "additive": True}),
    ]
    base = restless(state("A"), {})
    drawn = graph(base.states, base.transitions, above * (blending is Blending.LOCAL), blending=blending)
    inputs = [{"dt": 0.11 if n < 24 else 0.25, "set": {"mode": min(n, 24) % 3, "x": n % 5 / 5}} for n in range(28)]
    return of(replace(drawn, root_motion=True), travelling()), inputs


def plane():
    """A 2D blend tree, with inputs inside and outside it."""
    points = [("one", 0, 0.1, (0.5, "Feet::Step")), ("half", 1, 0), ("two", 0.2, 1.1), ("odd", -0.9, 0.3)]
    drawn = graph([state("Move", tree("xy", *points, ("one", 1.2, 1)))], blending=Blending.LOCAL, root_motion=True)
    rng = random.Random(0)
    inputs = [{axis: round(rng.uniform(-0.7, 1.4), 3) for axis in "xy"} for _ in range(30)]
    return of(drawn, travelling()), [{"dt": rng.choice([1 / 60, 0.1, 0.45]), "set": change} for change in inputs]


def nested(seed, layers):
    """Sub-state machines, nested trees, mirrors, offsets and events, often at one instant."""
    drawn = random_nested_graph(seed, layers, root_motion=True)
    return of(drawn, travelling()), steps(seed, 40, [0, 1 / 60, 0.1, 0.25, 0.25, 1])


CASES = {
    **{f"compression_{blending}": (compression, blending) for blending in Blending},
    **{f"interruptions_{blending}": (interruptions, blending) for blending in Blending},
    "plane": (plane,),
    "nested": (nested, 5, 1),
    "nested_layers": (nested, 8, 3),
}


def search():
    """Queries near poses, and half way between a pose and the next, where the two tie."""
    source = walker("Idle", "Walk")
    databases = (Database("All", (ClipRange("Idle"), ClipRange("Walk", mirror=True))),)
    settings = replace(source.locomotion, databases=databases, chooser=Chooser())
    character = build_asset(replace(source, meshes=(), materials=(), locomotion=settings), 1e-3)
    rows, rng = character.asset.locomotion.database.features.rows, np.random.default_rng(0)
    chosen = rng.choice(len(rows) - 1, 20)
    queries = [*(rows[chosen] + rng.normal(0, 0.3, rows[chosen].shape)), *(rows[chosen] + rows[chosen + 1]) / 2]
    return character, np.round(np.array(queries, float), 6).tolist()
