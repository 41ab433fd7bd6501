"""Seeded random graphs, with random input, play the same in both runtimes."""

import random
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.model.graph import Blending
from blender_animator.offline.asset import AUTOMATIC
from tests.cpp import characters
from tests.support import graphs
from tests.support.command import blender_animator
from tests.support.cpp import RUNNABLE, Script, Twin, in_direct3d, near, written

STEPS = [0, 1 / 60, 1 / 60, 0.1, 0.1, 0.25, 0.25, 0.5, 1, 3.3]
COUNT = 3


def meddle(twin, rng):
    instance, layer, choice = rng.randrange(COUNT), rng.choice(twin.graph.layers), rng.randrange(20)
    if choice == 0:
        twin.play(
            instance, layer.name, rng.choice([None, rng.choice(layer.states).name]), rng.choice([0, 0.5, 1, 2.25])
        )
    elif choice == 1 and layer is not twin.graph.layers[0]:
        twin.set_layer_weight(instance, layer.name, rng.choice([0, 1, 2, rng.random()]))
    elif choice == 2:
        twin.set_speed(instance, rng.choice([0, 0.5, 1, 1.7]))
    elif choice == 3:
        twin.place(instance, 1.5, -2, 0.25, rng.choice([0, 1, -2.5]))
    elif choice == 4:
        twin.set_curve(instance, rng.choice(twin.asset.named_curves), rng.choice([None, 0, 0.25, 1]))
    else:
        name = rng.choice(graphs.PARAMETERS).name
        twin.set(instance, name, graphs.random_value(rng, name))


def play(twin, rng, steps):
    for _ in range(steps):
        for _ in range(rng.randrange(8)):
            meddle(twin, rng)
        if rng.random() < 0.85:  # a pose also follows input without a step
            twin.step(rng.choice([*STEPS, rng.random()]))
        twin.compare(rng.choice(characters.NAMES))


def random_script(seeds, folder):
    script = Script()
    for seed in seeds:
        rng, graph, script.where = random.Random(seed), characters.random_graph(seed), f"seed {seed}"
        twin = Twin(script, written(characters.with_graph(graph), folder / f"{seed}.character"), COUNT)
        play(twin, rng, 16)
        script.where = f"seed {seed}, reloaded"
        twin.reload(written(characters.with_graph(characters.edited(graph, rng)), folder / f"{seed}b.character"))
        play(twin, rng, 4)
    return script


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    return random_script(range(40), tmp_path_factory.mktemp("graphs"))


@pytest.mark.parametrize("build", RUNNABLE)
def test_random_graphs(script, build):
    script.run(build)


def test_more_than_64_states_and_conditions(tmp_path):
    script = Script()
    twin = Twin(script, written(characters.with_graph(characters.wide_graph()), tmp_path / "wide.character"))
    for name, value in [("x", 0.655), ("x", 0.675), ("jump", 1), ("x", 0), ("x", 1), ("x", 1), ("x", 0.3)]:
        twin.set(0, name, value)
        twin.step(0.06)
        twin.compare("hand")
    script.run("sanitized")


@pytest.mark.parametrize("blending", Blending)
def test_an_hour_of_steps_and_a_step_of_an_hour(blending, tmp_path):
    states = [graphs.state("A", "odd", [(0.3, "Feet::Step")]), graphs.state("B", "half")]
    graph = graphs.graph(states, [graphs.link("A", "B", at=900), graphs.link("B", "A", at=700)], blending=blending)
    script = Script()
    twin = Twin(script, written(characters.with_graph(graph), tmp_path / "long.character"))
    twin.step(3599.05)
    twin.compare("hand")
    script.add("reset", 0)
    for _ in range(35_990):
        script.add("step", 0.1)
    script.add("step", 0.05)
    twin.compare("hand")
    bones = [twin.python.bone_transform(name, 0) for name in characters.NAMES]
    script.add("bones", 0, check=near(in_direct3d(bones), 2e-5))
    script.run("gcc")


def test_a_saved_state_carries_on_in_another_export_as_a_reload_does(tmp_path):
    script = Script()
    for seed in range(100, 106):
        rng, graph, script.where = random.Random(seed), characters.random_graph(seed), f"seed {seed}"
        twin = Twin(script, written(characters.with_graph(graph), tmp_path / f"{seed}.character"), COUNT)
        play(twin, rng, 5)
        for instance in range(COUNT):
            script.add("save", instance, tmp_path / f"{instance}.state")
        twin.reload(written(characters.with_graph(characters.edited(graph, rng)), tmp_path / f"{seed}b.character"))
        script.add("create", COUNT)
        for instance in range(COUNT):
            script.add("restore", instance, tmp_path / f"{instance}.state")
        play(twin, rng, 4)
    script.run("sanitized")


@pytest.mark.parametrize("source", ["kaykit/Knight.glb", "quaternius/Horse.fbx", "khronos/Fox.glb"])
def test_other_peoples_characters_agree_within_a_twenty_thousandth_of_their_size(source, shared, tmp_path):
    blender_animator("export", shared / "data/characters" / source, "--out", tmp_path, "--name", "A", "--runtime-only")
    character, script = load_character(tmp_path / "Models" / "A"), Script()
    points = np.concatenate([mesh.positions for mesh in character.meshes])
    size, clips = np.ptp(points, axis=0).max(), character.clips[:: len(character.clips) // 8 + 1]
    corners = np.array(np.meshgrid(*np.percentile(points, [0, 100], axis=0).T[[0, 2, 1]], 1)).reshape(4, -1)

    def skins_alike(skin):
        return lambda words: near(skin @ corners, 5e-5 * size)(
            (np.array(words, float).reshape(-1, 4) @ corners).ravel()
        )

    states = [graphs.state(clip.name, clip.name) for clip in clips]
    ways = [graphs.link(a.id, b.id, at=0.4, duration=0.3) for a, b in zip(states, states[1:] + states[:1], strict=True)]
    for blending in Blending:
        made = replace(character, clips=tuple(clips), graph=graphs.graph(states, ways, blending=blending))
        twin = Twin(script, written(made, tmp_path / f"{blending}.character", AUTOMATIC))
        for _ in range(40):
            twin.step(0.13)
            script.add("palette", 0, check=skins_alike(in_direct3d(twin.python.skin_matrices(0))))
    script.run("gcc")
