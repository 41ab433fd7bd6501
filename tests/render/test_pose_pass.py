"""Positions read back from the real shaders, against numpy."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.clip import Clip
from blender_animator.model.clip_table import ClipTable
from blender_animator.model.errors import AnimatorError
from blender_animator.model.graph import (
    BlendChild,
    Blending,
    BlendTree,
    ClipMotion,
    Condition,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.offline.asset import build_asset
from blender_animator.render.pose_pass import PosePass
from blender_animator.render.renderer import Crowd
from blender_animator.runtime.animator import Animator
from blender_animator.runtime.evaluate import skin_of
from tests.support.figures import MIXES, figure, placed, random_crowd, skinned

TOLERANCE = 1e-4  # metres, on a character of about 2 m
FIGURE = figure()


@pytest.fixture
def reader(gpu_ready):
    from tests.support import read_back

    return read_back


def crowd_of(animator):
    return Crowd(animator.stepper.clips, animator.stepper.samples(), animator.positions, animator.headings)


def classic_skin(character, clips, positions, fade):
    """The classic shader, written out: matrices between two frames, then between two clips."""

    def frame(clip, index):
        world = []
        for parent, local in zip(character.skeleton.parents, clip.keys[index].matrices(), strict=True):
            world.append(local if parent < 0 else world[parent] @ local)
        return np.array(world) @ np.linalg.inv(character.skeleton.bind)

    def between_frames(clip, position):
        return frame(clip, int(position)) * (1 - position % 1) + frame(clip, int(position) + 1) * (position % 1)

    current, following = map(between_frames, clips, positions)
    return (current * (1 - fade) + following * fade)[None]


def cross_fading(character, source, target):
    states = (State("a", "A", ClipMotion(source.name)), State("b", "B", ClipMotion(target.name)))
    fade = Transition("t", "a", "b", (Condition("go"),), has_exit_time=False, duration=0.2)
    graph = Graph((Layer("base", "Base", states, (fade,), "a"),), (Parameter("go", "Go", ParameterKind.BOOL),))
    return Animator(build_asset(replace(character, graph=graph)))


def assert_matches_classic(reader, character, source, target):
    animator = cross_fading(character, source, target)
    animator.step(0.123)
    alone = classic_skin(character, (source, target), (0.123 * source.rate, 0), 0)
    assert reader.worst_error(character, crowd_of(animator), alone) < TOLERANCE
    animator.set("Go")
    animator.step(0.09)
    fading = classic_skin(character, (source, target), (0.213 * source.rate, 0.09 * target.rate), 0.45)
    assert np.abs(fading - alone).max() > 0.05
    assert reader.worst_error(character, crowd_of(animator), fading) < TOLERANCE


def test_matches_the_classic_shader_between_frames_and_in_a_cross_fade(reader):
    assert_matches_classic(reader, FIGURE, *FIGURE.clips[:2])


def test_kachujin_matches_the_classic_shader(reader, shared):
    from blender_animator.formats import load_character

    character = load_character(shared / "data/engine/Jihoon-Jung/Resources/Models/Kachujin")
    clips = {clip.name: clip for clip in character.clips}
    assert_matches_classic(reader, character, clips["Run"], clips["Slash"])


@pytest.mark.parametrize("mix", MIXES)
def test_matches_the_numpy_evaluator(reader, mix):
    crowd = random_crowd(ClipTable(FIGURE.skeleton, FIGURE.clips), *MIXES[mix])
    assert reader.worst_error(FIGURE, crowd) < TOLERANCE


@pytest.mark.parametrize("blending", Blending)
def test_matches_a_playing_graph_with_a_blend_tree_layers_and_an_interruption(reader, blending):
    children = tuple(BlendChild(ClipMotion(clip.name), (place, 0)) for place, clip in enumerate(FIGURE.clips))
    states = (State("a", "A", BlendTree(("x",), children)), State("b", "B", ClipMotion("clip1")))
    there = Transition("t", "a", "b", exit_time=0.1, duration=2, interruptible=True)
    back = Transition("u", "b", "a", exit_time=0.3, duration=2)
    above = Layer("up", "Up", (State("c", "C", ClipMotion("clip0")),), entry="c", weight=0.6, mask=("elbow", "hand"))
    base = Layer("base", "Base", states, (there, back), "a")
    graph = Graph((base, above), (Parameter("x", "X", ParameterKind.FLOAT),), blending)
    animator = Animator(build_asset(replace(FIGURE, graph=graph)), 9)
    animator.set("X", np.linspace(0, 2, 9))
    animator.speeds = np.linspace(0.05, 1, 9)
    animator.step(0.4)
    crowd = crowd_of(animator)
    assert animator.stepper.status(0, 8)[2] == "u"
    assert reader.worst_error(FIGURE, crowd) < TOLERANCE


def test_normals_turn_with_the_bones_and_the_heading(reader):
    crowd = random_crowd(ClipTable(FIGURE.skeleton, FIGURE.clips), Blending.MATRIX, [{"slots": 2}])
    skin = skin_of(crowd.clips, crowd.samples, np.arange(12))
    skin[..., :3, 3] = 0
    for mesh, read in reader.read_vertices(FIGURE, crowd, "v_normal"):
        turned = placed(skinned(replace(mesh, positions=mesh.normals), skin), 0 * crowd.positions, crowd.headings)
        np.testing.assert_allclose(read, turned, atol=2e-3)  # a direction is packed into 24 bits


@pytest.mark.parametrize("mix", ["matrix with explicit poses", "everything"])
def test_more_instances_than_a_texture_has_rows(reader, monkeypatch, mix):
    monkeypatch.setattr(reader.probing_device(), "max_side", 32)
    crowd = random_crowd(ClipTable(FIGURE.skeleton, FIGURE.clips), *MIXES[mix], count=100)
    assert reader.worst_error(FIGURE, crowd) < TOLERANCE


def test_twenty_thousand_instances(reader):
    small = figure(rings=2, sides=2)
    crowd = random_crowd(ClipTable(small.skeleton, small.clips), Blending.MATRIX, [{"slots": 1}], count=20_000)
    assert reader.worst_error(replace(small, meshes=small.meshes[:1]), crowd) < TOLERANCE


@pytest.mark.parametrize("blending", Blending)
def test_a_bake_with_more_frames_than_a_texture_has_rows_or_a_layer_has_texels(reader, blending):
    long = Clip("long", 30.0, FIGURE.clips[0].keys[np.arange(51_000) % 5])
    crowd = random_crowd(ClipTable(FIGURE.skeleton, (long, *FIGURE.clips)), blending, [{"slots": 3}])
    assert reader.worst_error(FIGURE, crowd) < TOLERANCE


@pytest.mark.parametrize(("limit", "value", "message"), [("max_side", 20, "7 bones"), ("max_layers", 0, "16 frames")])
def test_refuses_what_the_gpu_cannot_hold(reader, monkeypatch, limit, value, message):
    monkeypatch.setattr(reader.probing_device(), limit, value)
    with pytest.raises(AnimatorError, match=f"'Figure' has {message}"):
        PosePass(reader.probing_device(), ClipTable(FIGURE.skeleton, FIGURE.clips), "Figure")


@pytest.mark.parametrize("blending", Blending)
def test_nested_trees_with_offsets_and_mirrors_reach_the_gpu(reader, blending):
    one, other = (ClipMotion(clip.name) for clip in FIGURE.clips[:2])
    inner = BlendTree(("x",), (BlendChild(one, (0, 0), offset=0.3), BlendChild(other, (1, 0), speed=2, mirror=True)))
    outer = BlendTree(("x",), (BlendChild(inner, (0, 0)), BlendChild(inner, (1, 0), offset=0.4, mirror=True)))
    layer = Layer("base", "Base", (State("a", "A", outer),), entry="a")
    graph = Graph((layer,), (Parameter("x", "X", ParameterKind.FLOAT, 0.4),), blending)
    animator = Animator(build_asset(replace(FIGURE, graph=graph)))
    animator.step(0.21)
    assert np.count_nonzero(animator.stepper.samples().layers[0].weights) == 4
    assert reader.worst_error(FIGURE, crowd_of(animator), animator.skin_matrices()) < TOLERANCE
