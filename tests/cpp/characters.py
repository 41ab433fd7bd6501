"""Seeded characters that between them use all that the runtime plays."""

import random
from dataclasses import replace

import numpy as np

from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.curves import Curve
from blender_animator.model.graph import ANY_STATE, Blending, BlendTree, ClipMotion
from blender_animator.model.pose import Pose
from blender_animator.model.root_options import RootOptions
from blender_animator.model.skeleton import Skeleton
from tests.support import graphs
from tests.support.faces import VALUE, VISIBILITY, keyed

# Three blocks of bones: one is never scaled, one is scaled and one is sheared. Some of each stand still.
NAMES = (*graphs.SKELETON.names, *(f"bone{number}" for number in range(5, 21)))
CURVES = Curve("Smile", VALUE, 0.25), Curve("Bulge", VALUE, 0.0, bone=3), Curve("Sword", VISIBILITY, 1.0)


def skeleton():
    rng, count = np.random.default_rng(0), len(NAMES)
    parents = np.array([*graphs.SKELETON.parents, *(rng.integers(bone - 4, bone) for bone in range(5, count))])
    turns = quaternions.from_rotation_vector(rng.normal(0, 1, (count, 3)) * (np.arange(count) > 4)[:, None])
    rest = Pose.scaled(rng.normal(0, 0.1, (count, 3)), turns, np.ones((count, 3)))
    rest[:5] = graphs.SKELETON.rest
    return Skeleton(NAMES, parents, Skeleton(NAMES, parents, np.eye(4)).to_model(rest.matrices()))


def clips(rig):
    ways = [((0, -1.5), 0), ((0.5, -3), 1.2), ((-1, 0), -0.7), ((0, 0.8), 4)]
    curves = [
        {"Smile": (0, 1), "shown": {"Sword": (1, 0, 1)}},
        {"Bulge": (1, -2), "Smile": 1},
        {},
        {"shown": {"Sword": 0}},
    ]
    for seed, (name, seconds) in enumerate(graphs.LENGTHS.items()):
        rng, core = np.random.default_rng(seed), graphs.waving_clip(name, seconds, seed, *ways[seed])
        keys, bones = rig.rest[None][np.zeros(core.frames, int)], np.arange(len(rig))[:, None]
        wave = np.sin(np.linspace(0, 2 * np.pi, core.frames))[:, None, None] * (bones // 8 != seed)
        turns = quaternions.from_rotation_vector(rng.normal(0, 0.3, (len(rig), 3)) * (1 + wave))
        shear = rng.normal(0, 0.03, (len(rig), 3, 3)) * np.where(bones[..., None] < 16, np.eye(3), 1)
        stretch = np.eye(3) + (shear + shear.swapaxes(1, 2)) * (wave * (bones >= 8))[..., None]
        keys = Pose(
            keys.translation + 0.02 * wave * (bones % 5 == 0), quaternions.multiply(keys.rotation, turns), stretch
        )
        keys.translation[:, :5], keys.rotation[:, :5] = core.keys.translation, core.keys.rotation
        keys.translation[:, 0, 2] = np.linspace(0, 0.3, core.frames) * (seed == 1)
        yield keyed(Clip(name, 30.0, keys, root=RootOptions(height=seed == 1)), **curves[seed])


SKELETON = skeleton()
CLIPS = tuple(clips(SKELETON))


def with_graph(graph):
    return Character("Test", SKELETON, clips=CLIPS, graph=graph, curves=CURVES)


def random_graph(seed):
    rng = random.Random(seed)
    layers = rng.choice([1, 1, 2, 3])
    blending = Blending.LOCAL if layers > 1 else rng.choice(list(Blending))
    make = graphs.random_nested_graph if seed % 2 else graphs.random_graph
    graph = make(seed, layers, blending=blending, root_motion=rng.random() < 0.5)
    return replace(graph, layers=tuple(_varied(layer, rng) for layer in graph.layers))


def _varied(layer, rng):
    """With masks, 2D trees and empty states. Some are interrupted without end, so that frozen samples pile up."""

    def motion(drawn):
        if isinstance(drawn, BlendTree) and rng.random() < 0.5:
            children = [
                replace(child, position=(rng.uniform(-1, 1), rng.uniform(0, 2))) for child in drawn.children * 2
            ]
            return BlendTree(("x", "y"), tuple(children[: rng.choice([1, 2, 4, 6])]))
        return ClipMotion("") if rng.random() < 0.1 else drawn

    restless = [
        graphs.link(ANY_STATE, state.id, at=0.1, duration=1.5, interruptible=True, id=f"R{state.id}")
        for state in layer.states * (rng.random() < 0.25)
    ]
    return replace(
        layer,
        states=tuple(replace(state, motion=motion(state.motion)) for state in layer.states),
        transitions=(*restless, *layer.transitions),
        mask=rng.choice([None, NAMES[8:14], NAMES[2:4], NAMES[1::2], ()]),
    )


def edited(graph, rng):
    """As a user might between two exports."""

    def layer(old):
        states = [replace(s, loop=s.loop != (rng.random() < 0.3), speed=rng.choice([s.speed, 1])) for s in old.states]
        transitions = [t for t in old.transitions if rng.random() < 0.8]
        states = rng.sample(states, len(states))[rng.random() < 0.4 :]
        return replace(old, states=tuple(states), transitions=tuple(transitions), weight=rng.choice([old.weight, 0.5]))

    parameters = [replace(p, default=rng.choice([p.default, 1.0])) for p in graph.parameters]
    base, *above = map(layer, graph.layers)
    above = rng.sample(above, len(above))[rng.random() < 0.3 :]
    return replace(graph, layers=(base, *above), parameters=tuple(reversed(parameters)))


def wide_graph():
    """More states and conditions than one word has bits."""
    states = [graphs.state(f"S{n}", "half") for n in range(70)]
    onward = [graphs.link(f"S{n}", f"S{(n + 1) % 70}", ("x", "greater", n / 100)) for n in range(70)]
    return graphs.graph(states, [*onward, graphs.link("S68", "S0", "jump", duration=0.1)])
