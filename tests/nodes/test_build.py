from dataclasses import astuple, replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError
from blender_animator.model.graph import ClipMotion, Event, graph_of_clips
from tests.support.graphs import CLIPS, random_graph
from tests.support.trees import full_graph


def test_every_feature_survives_building_and_compiling(built):
    assert built.graph() == full_graph()


def single(value):
    if isinstance(value, tuple):
        return tuple(map(single, value))
    return np.float32(value) if isinstance(value, float) else value


def test_random_graphs_survive_also_when_applied_over_each_other(blender):
    from blender_animator.nodes.build import apply_graph, build_tree
    from blender_animator.nodes.compile import compile_graph

    actions = {clip.name: blender.data.actions.new(clip.name) for clip in CLIPS}
    reused = build_tree(full_graph(), actions, "Reused")
    for seed in range(25):
        graph = random_graph(seed, layers=1 + seed % 3)
        apply_graph(reused, graph, actions)
        assert single(astuple(compile_graph(build_tree(graph, actions, "New")))) == single(astuple(graph))
        applied = compile_graph(reused)
        assert [sorted(it.id for it in layer.states) for layer in applied.layers] == [
            sorted(it.id for it in layer.states) for layer in graph.layers
        ]
        assert [single(astuple(replace(it, states=()))) for it in applied.layers] == [
            single(astuple(replace(it, states=()))) for it in graph.layers
        ]


def test_long_names_and_clips_without_an_action_survive(blender):
    from blender_animator.nodes.build import build_tree
    from blender_animator.nodes.compile import compile_graph

    graph = graph_of_clips(["달리기" * 20 + "A", "달리기" * 20 + "B", "a<b>&'c'"])
    assert compile_graph(build_tree(graph, {}, "Odd")) == graph


def test_pose_markers_named_like_functions_are_events(built):
    for name, frame in (("Player::Land", 16), ("just a note", 3), ("Player::Leap", 6)):
        built.actions["Jump"].pose_markers.new(name).frame = frame
    own = built.states["Jump"].clip.events.add()
    own.function, own.frame = "Player::Peak", 11
    events = (Event(0.25, "Player::Leap"), Event(0.5, "Player::Peak"), Event(0.75, "Player::Land"))
    assert built.graph().layers[0].states[3].motion == ClipMotion("Jump", events)


def test_building_neither_doubles_nor_adds_marker_events(built):
    from blender_animator.nodes.build import build_tree
    from blender_animator.nodes.compile import compile_graph

    built.actions["Walk"].pose_markers.new("Player::Step").frame = 6
    built.actions["Idle"].pose_markers.new("Player::Yawn").frame = 6
    assert compile_graph(build_tree(full_graph(), built.actions, "Again")) == full_graph()


def test_a_masked_bone_can_bring_its_children(built):
    mask = built.tree.layers[1].mask
    mask.remove(1)
    assert built.graph().layers[1].mask == ("Spine",)
    mask[0].children = True
    assert built.graph().layers[1].mask == ("Spine", "Arm")


def test_applying_a_graph_keeps_what_a_graph_does_not_hold(built):
    from blender_animator.nodes.build import apply_graph

    frame = built.tree.nodes.new("NodeFrame")
    frame.location = (70, 30)
    built.states["Idle"].parent = frame
    built.states["Jump"].transitions[0].mute = True
    built.tree.layers[1].mask[0].children = True
    graph = built.graph()
    base = graph.layers[0]
    base = replace(base, states=base.states[:-1], transitions=base.transitions[-2::-1], entry="move")
    changed = replace(graph, layers=(base, graph.layers[1]), parameters=graph.parameters[::-1])

    apply_graph(built.tree, changed, built.actions, built.rig)

    assert built.graph() == changed
    assert built.states["Idle"].parent == frame
    assert built.states["Jump"].transitions[0].mute
    assert built.tree.layers[1].mask[0].children


def test_a_later_version_is_refused_and_left_alone(built):
    built.tree.version = 3
    built.tree.nodes.remove(built.states["Move"])
    assert len(built.states["Idle"].transitions) == 1
    with pytest.raises(AnimatorError, match=r"'Hero'.*Update the add-on"):
        built.graph()


def test_revision_moves_with_what_plays_and_nothing_else(built):
    from blender_animator.nodes.changes import revision

    seen = [revision(built.tree)]
    built.states["Idle"].location.x += 50
    built.states["Idle"].transitions[0].select = True
    assert revision(built.tree) == seen[0]
    condition = built.states["Idle"].transitions[0].conditions[0]
    for edit in (
        lambda: setattr(condition, "value", -1),
        lambda: setattr(condition, "value", -2),
        lambda: built.actions["Idle"].pose_markers.new("A::B"),
        lambda: setattr(built.actions["Idle"], "name", "Rest"),
        lambda: setattr(built.tree.layers[1].tree.nodes["Wave"], "speed", 2),
        lambda: setattr(built.tree.layers[1].mask[0], "children", True),
    ):
        edit()
        seen.append(revision(built.tree))
    assert len(set(seen)) == len(seen)
