import random
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.clip_table import skin_matrices
from blender_animator.model.graph import ANY_STATE
from blender_animator.offline.mirror_images import ClipMirror
from blender_animator.runtime import Animator
from tests.support.graphs import (
    CLIPS,
    LENGTHS,
    PARAMETERS,
    SKELETON,
    character,
    random_graph,
    random_nested_graph,
    random_value,
    waving_clip,
)
from tests.support.reference_animator import ReferenceAnimator

SKINS = {(clip.name, False): skin_matrices(SKELETON, clip.keys) for clip in CLIPS}
SKINS |= {(clip.name, True): skin_matrices(SKELETON, ClipMirror(SKELETON).image(clip).keys) for clip in CLIPS}
STEPS = [0, 1 / 60, 0.1, 0.1, 0.25, 0.25, 0.5, 1, 3.3]


def plain_skin(samples):
    skin = 0
    for clip, seconds, weight in samples:
        frame = min(int(seconds * 30), len(SKINS[clip]) - 2)
        share = seconds * 30 - frame
        skin = skin + weight * ((1 - share) * SKINS[clip][frame] + share * SKINS[clip][frame + 1])
    return skin


def assert_same(found, expected):
    assert [record[1:] for record in found] == [record[1:] for record in expected]
    assert [record[0] for record in found] == pytest.approx([record[0] for record in expected], abs=1e-8)


def compare(seed, layers, make=random_graph):
    graph, rng = make(seed, layers), random.Random(seed)
    animator = Animator(character(graph), 4)
    animator.speeds = [1, 1, 1, 0.5]
    references = [ReferenceAnimator(graph, LENGTHS) for _ in range(4)]
    for _ in range(25):
        for _ in range(rng.randrange(6)):
            name, instance = rng.choice(PARAMETERS).name, rng.randrange(4)
            value = random_value(rng, name)
            animator.set(name, value, instance)
            references[instance].set(name, value)
        dt = rng.choice([*STEPS, rng.random()])
        happenings, skins = animator.step(dt), animator.skin_matrices()
        for instance, (reference, speed) in enumerate(zip(references, animator.speeds, strict=True)):
            expected = reference.step(dt * speed)
            for layer in graph.layers:
                own = [h for h in happenings.of(instance) if h.layer == layer.name]
                found = [(h.time * speed, h.kind, h.name, h.layer, h.number, h.text) for h in own]
                assert_same(found, [record for record in expected if record[3] == layer.name])
            weights = [layer.layer_weights[instance] for layer in animator.stepper.samples().layers[1:]]
            assert weights == pytest.approx([layer.weight() for layer in reference.layers[1:]])
            assert animator.get("hit", instance) == reference.values["hit"]
            assert animator.progress(instance) == pytest.approx(reference.layers[0].current.progress, abs=1e-7)
            if layers == 1:
                assert np.abs(skins[instance] - plain_skin(reference.layers[0].samples())).max() < 1e-5


@pytest.mark.parametrize("seed", range(80))
def test_random_graphs_and_steps(seed):
    compare(seed, layers=1)


@pytest.mark.parametrize("seed", range(100, 120))
def test_layers_share_triggers_in_time_order(seed):
    compare(seed, layers=3)


@pytest.mark.parametrize("seed", range(300, 360))
def test_random_sub_machines_and_nested_trees(seed):
    compare(seed, 1 if seed % 4 else 3, random_nested_graph)


def settling(graph):
    """A cycle that takes no time goes round once a step, by the rules. So make every way back wait a little."""

    def slowed(t):
        back = t.target <= t.source or t.source == ANY_STATE
        t = replace(t, offset=min(t.offset, 0.25))
        return replace(t, has_exit_time=True, exit_time=max(t.exit_time, 0.3)) if back else t

    layers = [replace(layer, transitions=tuple(map(slowed, layer.transitions))) for layer in graph.layers]
    return replace(graph, layers=tuple(layers))


@pytest.mark.parametrize("seed", range(200, 225))
def test_nothing_depends_on_the_step_size(seed):
    graph = settling(random_graph(seed, layers=1 + seed % 2, root_motion=True))
    clips = [waving_clip(name, seconds, n, (n, -1), 0.6 * n) for n, (name, seconds) in enumerate(LENGTHS.items())]
    runs = []
    for steps in (1, 3, 20):
        animator, rng, log = Animator(character(graph, clips)), random.Random(seed), []
        for _ in range(4):
            for parameter in rng.sample(PARAMETERS, 3):
                animator.set(parameter.name, random_value(rng, parameter.name))
            log += [happening for _ in range(steps) for happening in animator.step(1 / steps)]
        runs.append((log, animator.bone_transform("hand", 0)))
    for log, hand in runs[1:]:
        assert_same(log, runs[0][0])
        assert np.abs(hand - runs[0][1]).max() < 1e-5
