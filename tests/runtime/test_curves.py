"""Named curves and visibility, through every kind of blend."""

import random
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.character import Character
from blender_animator.model.curves import Curve
from blender_animator.model.graph import Blending, ClipMotion, DistanceMode, DistanceMotion
from blender_animator.offline.asset import build_asset
from blender_animator.offline.clips.curves import mirrored
from blender_animator.runtime import Animator, AnimatorError, ClassicAnimator
from blender_animator.runtime.evaluate import local_pose
from blender_animator.runtime.locomotion import Locomotion
from tests.support.faces import VALUE, VISIBILITY, breather, keyed
from tests.support.graphs import CLIPS, PARAMETERS, SKELETON, graph, layer, link, random_graph, random_value, state
from tests.support.locomotion import FORWARD, edited, walker

HAND = SKELETON.index("hand")
ONE, HALF, TWO, _ = CLIPS
CURVES = (Curve("Smile", VALUE, 0.2), Curve("Blink", VALUE, 0.0), Curve("Knee", VALUE, 0.0, SKELETON.index("foot")))
PROPS = (Curve("Sword", VISIBILITY, 1.0), Curve("Axe", VISIBILITY, 0.0))


def playing(own_graph, *clips, count=1, curves=CURVES + PROPS, kind=Animator):
    return kind(build_asset(Character("Test", SKELETON, clips=clips, graph=own_graph, curves=curves)), count)


def reaching(own_graph, count):
    """The curve Reach repeats the hand's x, whose blending is checked against a reference elsewhere."""
    rng, clips = np.random.default_rng(0), []
    for clip in CLIPS:
        translation = clip.keys.translation.copy()
        translation[:, HAND, 0] = reach = rng.normal(size=clip.frames).astype(np.float32)
        clips.append(keyed(replace(clip, keys=replace(clip.keys, translation=translation)), Reach=reach))
    return playing(own_graph, *clips, count=count, curves=(Curve("Reach", VALUE, 0.5),))


def hand_x(animator):
    everyone = np.arange(animator.count)
    return local_pose(animator.stepper.clips, animator.stepper.samples(), everyone).translation[:, HAND, 0]


@pytest.mark.parametrize("seed", range(8))
def test_a_curve_blends_as_a_translation_does(seed):
    animator, rng = reaching(random_graph(seed, layers=1 + seed % 3, blending=Blending.LOCAL), 6), random.Random(seed)
    for _ in range(40):
        name = rng.choice(PARAMETERS).name
        animator.set(name, [random_value(rng, name) for _ in range(animator.count)])
        animator.step(rng.choice([0.02, 0.1, 0.37]))
        assert animator.curve("Reach") == pytest.approx(hand_x(animator), abs=1e-6)


def test_a_curve_outlasts_more_interruptions_than_there_are_slots():
    links = [link(a, b, "hit", duration=5, interruptible=True) for a, b in ("ab", "ba")]
    animator = reaching(graph([state("a"), state("b", "odd")], links, blending=Blending.LOCAL), 2)
    for _ in range(25):
        animator.set("hit", instances=1)
        animator.step(0.3)
        assert animator.curve("Reach") == pytest.approx(hand_x(animator), abs=1e-6)
    assert animator.stepper.samples().layers[0].explicit


@pytest.mark.parametrize("kind", [Animator, ClassicAnimator])
def test_a_clip_without_the_curve_fades_to_its_default(kind):
    states = [state("a"), state("b", "two")]
    animator = playing(graph(states, [link("a", "b", "go", duration=1)]), keyed(ONE, Smile=1), TWO, kind=kind)
    assert animator.curve("Smile", 0) == 1 and animator.curves == ("Smile", "Blink", "Knee")
    animator.set("go", True)
    animator.step(0.25)
    assert animator.curve("Smile", 0) == pytest.approx(0.8, abs=0.02 if kind is ClassicAnimator else 1e-9)
    animator.step(1)
    assert animator.curve("Smile", 0) == 0.2


def test_a_layer_changes_only_its_own_curves_and_a_mask_only_those_that_a_bone_drives():
    above = layer([state("blink", "half")], name="Face", weight=0.5, mask=("chest", "hand"))
    clips = keyed(ONE, Smile=1, Blink=0.2, Knee=0.3), keyed(HALF, Blink=1, Knee=1)
    animator = playing(graph([state("a")], above=[above]), *clips)
    assert [animator.curve(name, 0) for name in animator.curves] == pytest.approx([1, 0.6, 0.3])


def test_visibility_steps_on_its_frame_and_a_swap_never_shows_both_or_neither():
    swap = keyed(ONE, {"Sword": np.arange(31) < 10, "Axe": np.arange(31) >= 10})
    states = [state("a", loop=False), state("b", "two")]
    animator = playing(graph(states, [link("a", "b", at=1, duration=0.3)]), swap, TWO)
    seen = []
    for _ in range(90):
        animator.step(1 / 60)
        assert animator.mesh_visible("Sword", 0) is not animator.mesh_visible("Axe", 0)
        seen.append(animator.mesh_visible("Axe", 0))
    assert (np.flatnonzero(np.diff(seen)) + 2).tolist() == [20, 69]


def test_a_game_overrides_and_lets_go():
    character = build_asset(breather())
    animator = Animator(character, 3)
    animator.set_curve("Breathe", [2, 3], [0, 2])
    animator.set_mesh_visible("body", False, 1)
    animator.step(0.3)
    animator.reload(character)
    animator.set_mesh_visible("arm", True, 2)
    assert animator.curve("Breathe") == pytest.approx([2, 0.75, 3])
    assert animator.mesh_visible("body").tolist() == [True, False, True]
    assert animator.mesh_visible("arm").tolist() == [False, False, True]
    animator.set_curve("Breathe", None, 0)
    animator.set_mesh_visible("body", None)
    assert animator.curve("Breathe") == pytest.approx([0.75, 0.75, 3]) and animator.mesh_visible("body").all()
    assert animator.curve("Breathe", []).shape == (0,)
    with pytest.raises(AnimatorError, match=r"no curve or shape key called 'breathe'\. Choose from: 'Breathe'"):
        animator.curve("breathe")
    with pytest.raises(AnimatorError, match="no mesh called 'Breathe'"):
        animator.set_mesh_visible("Breathe", True)
    with pytest.raises(AnimatorError, match="NaN"):
        animator.set_curve("Breathe", np.nan)


def test_sides_trade_places_in_a_mirror():
    names = ["Blink.L", "Blink.R", "eyeLeft", "eyeRight", "lip_l", "lip_r", "Lonely.L", "Roll"]
    curves = [Curve(name, VALUE, 0.0) for name in names]
    image = mirrored({curve.key: place for place, curve in enumerate(curves)}, curves)
    assert [image[curve.key] for curve in curves] == [1, 0, 3, 2, 5, 4, 6, 7]


def timed_walker():
    """Time is the seconds into each clip, and Which its number."""
    plain = walker("Idle", "WalkStart", "WalkForward", "WalkStop")
    clips = [keyed(clip, Time=(0, clip.seconds), Which=place) for place, clip in enumerate(plain.clips)]
    return replace(plain, clips=tuple(clips), curves=(Curve("Time", VALUE, 0.0), Curve("Which", VALUE, 0.0)))


def test_distance_matching_plays_the_curve_at_its_playhead():
    matched = state("s", DistanceMotion(ClipMotion("WalkForward"), DistanceMode.ADVANCE))
    locomotion = Locomotion(edited(replace(timed_walker(), graph=graph([matched])), databases=()))
    locomotion.controller.set_input(move=(0, -0.5), walk=True)
    for _ in range(30):
        locomotion.step(0.05)
        assert locomotion.animator.curve("Time", 0) == pytest.approx(locomotion.match().seconds, abs=1e-5)


def test_motion_matching_eases_the_curve_through_its_jumps():
    character = build_asset(timed_walker(), 1e-3)
    locomotion, values, names = Locomotion(character), [], [clip.name for clip in character.clips]
    for move in ((0, 0), FORWARD, (0, 0)):
        locomotion.controller.set_input(move=move, walk=True)
        for _ in range(200):
            locomotion.step(1 / 60)
            values.append(locomotion.animator.curve("Which", 0))
        assert values[-1] == pytest.approx(names.index(locomotion.match().clip), abs=0.05)
    assert np.ptp(values) > 0.9 and np.abs(np.diff(values)).max() < 0.5
