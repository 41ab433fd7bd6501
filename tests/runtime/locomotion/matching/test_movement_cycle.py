"""Starts, stops, reversals and landings, as packs really hold them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.support.gait_measures import measure_gaits, planted_speeds
from benchmarks.support.locomotion_measures import grounded_slide
from blender_animator.model import quaternions
from blender_animator.model.locomotion import Feel
from blender_animator.model.pose import Pose
from blender_animator.offline.clips.root_motion import in_place
from blender_animator.offline.locomotion.travel import with_travel
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, joints_of, ticks
from tests.support.locomotion import FORWARD, clip_of, places
from tests.support.packs import pack, set_up

BACK = (0, 1)


@cache
def hero():
    return set_up(pack())


def body_of(character):
    return character.asset.locomotion.database.body


def story(character, locomotion, *course):
    """Each tick's joints, and its chooser row's name and clip."""
    rows = character.locomotion.chooser.rows
    seen = [(joints_of(locomotion)[0], locomotion.match()) for _ in ticks(locomotion, course)]
    return np.array([joints for joints, _ in seen]), [(rows[match.row].name, match.clip) for _, match in seen]


def made_in_place(character):
    return replace(character, clips=tuple(in_place(character.skeleton, clip) for clip in character.clips))


@pytest.mark.parametrize("name", ["WalkStart", "WalkStop", "WalkPivot", "RunStart", "RunStop", "Turn_Left_90"])
def test_the_travel_of_a_clip_made_in_place_is_found_from_its_feet(name):
    character = pack("Idle", "Walk", name)
    kept, rebuilt = (with_travel(each).clips[-1] for each in (character, made_in_place(character)))
    true, found = (places(character.skeleton, clip.keys) for clip in (kept, rebuilt))
    assert kept is character.clips[-1]
    assert np.abs(found - true).max() < 0.1


def test_plays_the_starts_stops_and_pivots_of_a_pack_made_in_place():
    names = ("Idle", "Walk", "Run", "WalkStart", "WalkStop", "WalkPivot")
    character = set_up(made_in_place(pack(*names)), feel=Feel.REALISTIC)
    walks = [CourseSegment(2, move, walk=True) for move in (FORWARD, BACK)]
    joints, played = story(character, Locomotion(character), CourseSegment(0.2), *walks, CourseSegment(2.5))
    assert {("Walk Start", "WalkStart"), ("Walk Pivot", "WalkPivot"), ("Walk Stop", "WalkStop")} <= set(played)
    assert grounded_slide(joints[-150:], body_of(character)) < 0.05


def test_a_landing_on_the_move_dips_as_its_clip_does_and_runs_on():
    body, dips = body_of(hero()), []
    for height, name in ((0.5, "Light"), (4, "Heavy")):
        locomotion = Locomotion(hero())
        locomotion.controller.positions = (0, 0, height)
        joints, played = story(hero(), locomotion, CourseSegment(2.4, FORWARD))
        landing = np.array([each == (f"{name} Landing on the Move", "Jump") for each in played])
        assert landing.sum() > 15 and played[-1] == ("Move", "Run")
        dips.append(joints[-40:, body.hips, 2].min() - joints[landing, body.hips, 2].min())
        assert planted_speeds(joints[landing.argmax() :], body).mean() < 0.1 * hero().locomotion.movement.run_speed
    assert dips[1] > dips[0] > 0


@pytest.mark.parametrize(("walk", "stick"), [(True, BACK), (False, BACK), (False, (0, 0))])
def test_a_responsive_reversal_or_stop_keeps_its_footing_from_any_phase(walk, stick):
    locomotion, joints, changes = Locomotion(hero(), 8), [], 30 + 6 * np.arange(8)
    for tick in range(120):
        locomotion.controller.set_input(move=np.where((tick < changes)[:, None], FORWARD, stick), walk=walk)
        locomotion.step(1 / 60)
        joints.append(joints_of(locomotion))
    slides = [grounded_slide(np.array(joints)[at - 1 :, each], body_of(hero())) for each, at in enumerate(changes)]
    assert max(slides) < 0.05


def test_capture_that_only_walks_still_runs_faster():
    character = set_up(pack("Idle", "WalkForward", "WalkStart", "WalkStop"))
    gaits = measure_gaits(character, np.zeros(3), np.ones(3), 5, walk=(1, 0, 0), sprint=(0, 0, 1))
    assert (gaits.speeds[1:] > 1.2 * gaits.speeds[:-1]).all() and gaits.slides.max() < 0.1


def test_capture_that_only_runs_still_walks_slower():
    character = set_up(pack("Idle", "RunForward", "RunStart", "RunStop"))
    gaits = measure_gaits(character, np.zeros(2), np.ones(2), 5, walk=(1, 0))
    assert gaits.speeds[1] > 2 * gaits.speeds[0] and gaits.slides[0] < 0.1


def test_an_idle_that_stands_side_on_does_not_turn_the_chest_of_a_slow_walk():
    character = pack("Idle", "Run")
    idle, spine = clip_of(character, "Idle"), character.skeleton.names.index("Spine")
    upward = np.linalg.solve(character.skeleton.bind[spine, :3, :3], (0, 0, 0.7))
    rotation = idle.keys.rotation.copy()
    rotation[:, spine] = quaternions.multiply(rotation[:, spine], quaternions.from_rotation_vector(upward))
    idle = replace(idle, keys=Pose(idle.keys.translation, rotation, idle.keys.stretch))
    fighter = set_up(replace(character, clips=(idle, clip_of(character, "Run"))))
    assert measure_gaits(fighter, np.zeros(3), np.array([1, 0.3, 0.1]), 3).facings.max() < 10
