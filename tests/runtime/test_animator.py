from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.compiled_graph import StateKind
from blender_animator.model.errors import Report
from blender_animator.model.graph import (
    Blending,
    BlendTree,
    ClipMotion,
    Event,
    Graph,
    MatchingMotion,
)
from blender_animator.offline.asset import AssetBuilder
from blender_animator.runtime import Animator, AnimatorError, ClassicAnimator
from blender_animator.runtime.stepper import Stepper
from tests.support.graphs import CLIPS, SKELETON, character, graph, layer, link, random_graph, state, story, tree

STATES = [state("A", events=[(0.5, "Feet::Step")]), state("B", "two")]
TWO = graph(STATES, [link("A", "B", "go", duration=0.4)])


def skin_at(clip, seconds):
    return SKELETON.to_model(CLIPS[clip].sample(np.array([seconds])).matrices())[0] @ SKELETON.inverse_bind


@pytest.mark.parametrize("instances", [[1, 3], (1, 3), slice(1, None, 2), np.arange(4) % 2 == 1, range(1, 4, 2)])
def test_ways_to_choose_instances(instances):
    animator = Animator(character(TWO), 4)
    animator.set("go", True, instances)
    animator.set("x", [0.5, 2], instances)
    assert animator.step(0.1).instances("B").tolist() == [1, 3]
    assert animator.state().tolist() == ["A", "B", "A", "B"]
    assert animator.get("x").tolist() == [0, 0.5, 0, 2]


def test_one_instance_gives_plain_values_and_none_gives_empty_arrays():
    animator = Animator(character(TWO), 2)
    animator.set("mode", 3, 1)
    values = animator.get("mode", 1), animator.get("go", 1), animator.state(1), animator.progress(1)
    assert [(value, type(value)) for value in values] == [(3, int), (False, bool), ("A", str), (0, float)]
    assert animator.bone_transform("hand", 1).shape == (4, 4)
    animator.set("go", True, [])
    animator.play("B", instances=[])
    assert animator.bone_transform("hand", []).shape == (0, 4, 4)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda a: a.set("Go"), "no parameter called 'Go'. Choose from: go, mode"),
        (lambda a: a.set("mode", 1.5), "is an Int"),
        (lambda a: a.set("x", np.nan), "NaN"),
        (lambda a: a.set("x", "fast"), "one number"),
        (lambda a: a.set("x", [1, 2, 3]), r"shape \(2,\)"),
        (lambda a: a.set("x", 1, 2), "numbered 0 to 1"),
        (lambda a: a.step(-1), "backward"),
        (lambda a: (a.speeds.fill(-1), a.step(1)), "speeds"),
        (lambda a: a.play("Z"), "Choose from: A, B"),
        (lambda a: a.state(layer=1), "layer"),
        (lambda a: a.set_layer_weight(0, 0.5), "base layer"),
        (lambda a: a.bone_transform("tail"), "no bone called 'tail'"),
        (lambda a: a.on(print), "Name the event"),
        (lambda a: Animator("Models/Hero"), "load_character"),
        (lambda a: Animator(character(TWO), 0), "1 or more"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(AnimatorError, match=message):
        misuse(Animator(character(TWO), 2))


def test_handlers_run_after_the_step_in_time_order():
    animator, calls = Animator(character(TWO), 2), []
    animator.speeds = [1, 2]

    @animator.on("Feet::Step")
    def step(instance):
        calls.append((instance, animator.time))
        animator.set("go", True, instance)

    with pytest.warns(UserWarning, match="no event called .A."):  # it is a state's name
        animator.on("A")(calls.append)
    happenings = animator.step(1)
    assert calls == [(1, 1), (0, 1), (1, 1)]
    assert [happening.time for happening in happenings] == pytest.approx([0, 0, 0.25, 0.5, 0.75])
    assert animator.state().tolist() == ["A", "A"]
    assert animator.step(0).instances("B").tolist() == [0, 1]


def test_play_seeds_the_phase_and_cuts_to_a_state():
    animator = Animator(character(TWO), 3)
    animator.play(progress=[0.25, 0.5, 0.75])
    assert [(h.instance, h.time) for h in animator.step(0.3) if h.kind == "event"] == [(1, 0), (0, pytest.approx(0.25))]
    animator.play("B", 0.5, 2)
    assert animator.skin_matrices(2) == pytest.approx(skin_at(2, 1), abs=1e-6)
    assert [(h.name, h.instance) for h in animator.step(0)] == [("B", 2)]


@pytest.mark.parametrize("settings", [{}, {"blending": Blending.LOCAL}, {"layers": 3}])
def test_an_attachment_follows_the_skinned_bone(settings):
    drawn = random_graph(5, **settings)
    base = drawn.layers[0]
    restarts = link("*", base.states[1].id, "jump", duration=2, interruptible=True, to_self=True, offset=0.3)
    layers = [replace(base, transitions=(restarts,)), *(replace(up, mask=("chest", "foot")) for up in drawn.layers[1:])]
    animator = Animator(character(replace(drawn, layers=tuple(layers))), 2)
    animator.positions[1], animator.headings[1] = (1, 2, 3), np.pi / 2
    world = np.array([[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]])
    for _ in range(12):
        animator.set("jump")
        animator.step(0.13)
        expected = world @ animator.skin_matrices(1)[3] @ SKELETON.bind[3]
        assert animator.bone_transform("hand")[1] == pytest.approx(expected, abs=1e-6)
    assert animator.stepper.samples().layers[0].explicit is not None


def test_a_masked_layer_moves_only_its_bones_and_fades_in_from_an_empty_state():
    arms = layer(
        [state("None", ""), state("Wave", "two")], [link("None", "Wave", "go", duration=1)], "Arms", mask=("hand",)
    )
    animator = Animator(character(graph([state("A")], above=[arms])))
    animator.step(1)
    assert animator.skin_matrices(0) == pytest.approx(skin_at(0, 0))
    animator.set("go")
    animator.set_layer_weight("Arms", 0.5)
    animator.step(0.5)
    assert [animator.state(0, layer) for layer in ("Arms", 1, np.int64(1))] == ["Wave"] * 3
    assert animator.stepper.samples().layers[1].layer_weights == pytest.approx([0.25])
    changed = np.abs(animator.skin_matrices(0) - skin_at(0, 0.5)).max(axis=(1, 2)) > 1e-9
    assert changed.tolist() == [False, False, False, True, False]


def test_the_clips_of_a_tree_stay_in_phase():
    animator = Animator(character(graph([state("A", tree("x", ("one", 0, 0), ("two", 1, 0)))])))
    animator.set("x", 0.5)
    animator.step(0.3)  # of 1.5 s
    animator.set("x", 0.25)
    animator.step(0.25)  # of 1.25 s
    samples = animator.stepper.samples().layers[0]
    assert samples.seconds[0] == pytest.approx([0.4, 0.8])
    assert samples.weights[0] == pytest.approx([0.75, 0.25])


UNFINISHED = {
    "no layers": Graph(()),
    "no states": graph([]),
    "no clip": graph([state("A", "")]),
    "missing clip": graph([state("A", "gone")], root_motion=True),
    "empty tree": graph([state("A", BlendTree((), ()))]),
    "matching with no driver": graph([state("A", MatchingMotion())]),
    "empty layer": graph([state("A", "")], above=[layer([], name="Up"), layer([], name="Add", additive=True)]),
}


@pytest.mark.parametrize("name", UNFINISHED)
def test_with_nothing_to_play_the_rest_pose_shows(name):
    animator = Animator(character(UNFINISHED[name]), 2)
    animator.step(1.5)
    assert animator.skin_matrices() == pytest.approx(np.tile(np.eye(4), (2, 5, 1, 1)))
    assert animator.classic_records()["current"]["clip"].tolist() == [-1, -1]


@pytest.mark.parametrize("kind", [Animator, ClassicAnimator])
def test_what_is_missing_is_passed_over(kind):
    states = [state("A", speed_parameter="gone"), state("B", "gone")]
    transitions = [
        link("A", "gone", at=0),
        link("gone", "B", at=0),
        link("A", "B", "gone"),
        link("A", "B", at=0.5, id="t"),
    ]
    drawn = graph(states, transitions)
    assert story(kind(character(replace(drawn, layers=(replace(drawn.layers[0], entry=""),)))), 1, 0.5) == "0 A, 0.5 B"


@pytest.mark.parametrize("kind", [Animator, ClassicAnimator])
def test_without_a_graph_the_first_clip_loops(kind):
    assert story(kind(character(None)), 3, 1) == "0 one"
    assert story(kind(character(None, clips=())), 3, 1) == ""


def test_an_edit_applies_without_restarting():
    builder, first = AssetBuilder(), character(TWO)
    animator = Animator(builder.build(first, None, Report()), 2)
    animator.set("go", True, 1)
    animator.step(0.5)
    animator.set("go", True, 0)
    animator.step(0.1)
    bake, skin = animator.stepper.clips, animator.skin_matrices()
    states = [state("New"), replace(STATES[1], name="Renamed", speed=2), STATES[0]]
    animator.reload(builder.build(replace(first, graph=graph(states, TWO.layers[0].transitions)), None, Report()))
    assert animator.stepper.clips is bake
    assert animator.skin_matrices() == pytest.approx(skin)
    assert not animator.step(0.1)
    assert animator.state().tolist() == ["Renamed"] * 2
    assert animator.progress() == pytest.approx([0.15, 0.4])
    assert animator.get("go").all()
    animator.reload(character(graph(states[:1])))
    assert animator.step(0).instances("New").tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(8))
def test_reloading_the_same_graph_changes_nothing(seed):
    drawn = random_graph(seed, layers=2)
    layers = [
        replace(one, transitions=tuple(replace(t, interruptible=False) for t in one.transitions))
        for one in drawn.layers
    ]
    same = character(replace(drawn, layers=tuple(layers)))
    plain, reloaded = Animator(same), Animator(same)
    for step in range(12):
        reloaded.reload(same)
        sets = [(0, ("hit", "go", "jump")[step % 3], step % 2)]
        assert story(reloaded, 0.25, 0.25, sets) == story(plain, 0.25, 0.25, sets)


def test_the_classic_record_holds_both_sides_of_a_blend():
    animator = Animator(character(TWO), 2)
    animator.step(0.25)
    animator.set("go", True, 1)
    animator.step(0.1)
    data = animator.classic_records().tobytes()
    assert len(data) == 160
    floats, ints = np.frombuffer(data, "<f4").reshape(2, 20), np.frombuffer(data, "<i4").reshape(2, 20)
    assert ints[0, [4, 5, 6, 10, 12, 18]].tolist() == [0, 10, 11, 1, -1, 0]
    assert floats[0, [0, 1, 2, 7, 9]] == pytest.approx([0, 0, 0, 0.5, 1])
    assert floats[1, :3] == pytest.approx([0.4, 0.25, 0.1])
    assert ints[1, [4, 5, 12, 18]].tolist() == [0, 10, 2, 1]
    assert ints[1, 13] + floats[1, 15] == pytest.approx(3)


class Doubler:
    """Enters at a quarter, and covers two clips a second."""

    def __init__(self):
        self.entered = []

    def enter(self, instances, offset):
        self.entered += instances.tolist()
        return offset + 0.25

    def advance(self, instances, progress, seconds):
        return progress + 2 * seconds

    def shown(self, instances):
        return CLIPS[2].sample(np.ones(len(instances)))


class Driven(Animator):
    """Its state called "D" has a Doubler."""

    def __init__(self, *arguments):
        self.driver = Doubler()
        super().__init__(*arguments)

    def _new_stepper(self, character, old):
        (compiled,) = character.asset.graphs
        states = [replace(s, kind=StateKind.DISTANCE) if s.name == "D" else s for s in compiled.layers[0].states]
        asset = replace(
            character.asset, graphs=(replace(compiled, layers=(replace(compiled.layers[0], states=states),)),)
        )
        return Stepper(asset, self.count, 0, lambda state: self.driver, old)


@pytest.mark.parametrize("dt", [0.05, 1])
def test_a_driven_state_has_events_and_exit_times(dt):
    motion = ClipMotion("one", (Event(0.1, "skipped"), Event(0.5, "half")))
    drawn = character(
        graph([state("A"), state("D", motion), state("B")], [link("A", "D", at=0.5), link("D", "B", at=1)])
    )
    animator = Driven(drawn)
    assert story(animator, 1, dt) == "0 A, 0.5 D, 0.625 half, 0.875 B"
    assert animator.driver.entered == [0]


def test_a_driver_gives_the_pose():
    drawn = character(graph([state("D"), state("A")], [link("D", "A", "go", duration=1)]))
    animator = Driven(drawn, 2)
    animator.reload(drawn)  # the same driver isn't entered again
    animator.set("go", True, 1)
    animator.step(0.5)
    assert animator.driver.entered == [0, 1]
    assert animator.skin_matrices(0) == pytest.approx(skin_at(2, 1), abs=1e-6)
    assert animator.skin_matrices(1) == pytest.approx((skin_at(2, 1) + skin_at(0, 0.5)) / 2, abs=1e-6)
