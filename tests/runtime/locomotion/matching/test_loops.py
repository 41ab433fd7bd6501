from functools import cache
from itertools import groupby

import numpy as np
import pytest

from benchmarks.support.gait_measures import WAYS, measure_gaits
from benchmarks.support.locomotion_measures import grounded_slide
from blender_animator.model.locomotion import Feel
from blender_animator.model.vectors import length
from blender_animator.runtime.locomotion import Controller, Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, joints_of, ticks
from tests.support.locomotion import FORWARD, edited, walker
from tests.support.packs import pack, rescaled, set_up

CHANGES = ("Idle", "Walk", "Run", "WalkStart", "WalkStop", "WalkPivot", "Turn_Left_90")


@cache
def hero(*names, feel=None):
    return set_up(pack(*names), feel=feel)


def story(locomotion, *course):
    """The joints, and the clips in the order that they played."""
    joints, clips = zip(
        *((joints_of(locomotion)[0], locomotion.match().clip) for _ in ticks(locomotion, course)), strict=True
    )
    return np.array(joints), [clip for clip, _ in groupby(clips)]


def body_of(character):
    return character.asset.locomotion.database.body


@pytest.mark.parametrize("make", [hero, lambda: set_up(rescaled(pack("Idle", "Run"), 0.3)), walker])
def test_planted_feet_stay_and_the_chest_faces_ahead_at_any_speed_and_direction(make):
    ways = np.concatenate([WAYS, WAYS + 0.35, np.zeros(3)])
    sticks = np.concatenate([np.ones(8), np.full(8, 0.3), (0.05, 0.6, 1)])
    gaits = measure_gaits(make(), ways, sticks, seconds=3, sprint=np.arange(19) == 18)
    assert gaits.slides.max() < 0.1 and gaits.facings.max() < 20


def test_the_loops_themselves_keep_pace_with_no_foot_lock():
    gaits = measure_gaits(edited(hero(), matching={"foot_lock": False}), WAYS + 0.2, np.linspace(1, 0.2, 8), seconds=3)
    assert gaits.slides.max() < 0.1


def test_a_pack_without_starts_or_stops_steps_off_and_steps_to_rest():
    locomotion = Locomotion(hero())
    rest, _ = story(locomotion, CourseSegment(0.1))
    going, clips = story(locomotion, CourseSegment(1, FORWARD))
    stopping, more = story(locomotion, CourseSegment(1.5))
    assert (clips[-1], more[-1]) == ("Run", "Idle")
    body = body_of(hero())
    assert grounded_slide(going, body) < 0.05 and grounded_slide(stopping, body) < 0.05
    feet = stopping[-1, body.feet] - locomotion.controller.positions[0]
    assert length(feet - rest[-1, body.feet]).max() < 0.1


def test_jumps_falls_and_lands_deeper_from_higher():
    lowest = []
    for height in (0.5, 4):
        locomotion = Locomotion(hero())
        locomotion.controller.positions = (0, 0, height)
        joints, clips = story(locomotion, CourseSegment(1.6))
        assert clips[-2:] == ["Jump", "Idle"]
        lowest.append(joints[:, body_of(hero()).hips, 2].min())
    assert lowest[1] < lowest[0] - 0.02
    rows = [locomotion.match().row for _ in ticks(locomotion, [CourseSegment(1.3, jump=True)])]
    names = [hero().locomotion.chooser.rows[row].name for row, _ in groupby(rows)]
    assert names == ["Take Off", "In Air", "Light Landing", "Move"]


def test_plays_the_starts_stops_and_pivots_that_a_pack_has():
    character = hero(*CHANGES, feel=Feel.REALISTIC)
    locomotion, walks = Locomotion(character), [CourseSegment(2, move, walk=True) for move in (FORWARD, (0, 1))]
    _, clips = story(locomotion, CourseSegment(0.2), *walks)
    assert clips[:3] == ["Idle", "WalkStart", "Walk"] and "WalkPivot" in clips
    joints, clips = story(locomotion, CourseSegment(2.5))
    assert clips == ["WalkStop", "Idle"] and grounded_slide(joints, body_of(character)) < 0.05


@pytest.mark.parametrize(("names", "played"), [((), ["Idle"]), (CHANGES, ["Idle", "Turn_Left_90", "Idle"])])
@pytest.mark.parametrize("side", [1, -1])
def test_turns_on_the_spot_with_a_clip_or_by_steps(names, played, side):
    joints, clips = story(Locomotion(hero(*names)), CourseSegment(0.1), CourseSegment(2.4, face=(side, 0)))
    body = body_of(hero(*names))
    across = joints[-1, body.feet[0]] - joints[-1, body.feet[1]]
    assert clips == played and side * across[1] > 0.9 * length(across)
    assert grounded_slide(joints, body) < 0.05


@pytest.mark.parametrize("gait", [{"walk": True}, {}, {"sprint": True}])
def test_responsive_is_up_to_speed_in_a_quarter_of_a_second_and_realistic_is_not(gait):
    shares = []
    for feel in Feel:
        controller = Controller(hero(feel=feel))
        controller.set_input(move=FORWARD, **gait)
        shares.append(controller.step(0.25).speeds[0] / controller.step(10).speeds[0])
    assert shares[0] > 0.9 > 0.6 > shares[1]


def test_loops_stand_in_for_captured_takes_that_cannot_keep_up():
    character = set_up(pack("Idle", "WalkForward", "WalkStart", "RunForward", "RunStart"), feel=Feel.RESPONSIVE)
    joints, _ = story(Locomotion(character), CourseSegment(0.2), CourseSegment(1.5, FORWARD))
    assert grounded_slide(joints, body_of(character)) < 0.1


def test_each_of_a_crowd_plays_as_it_would_alone_and_odd_steps_do_no_harm():
    crowd, alone, random = (
        Locomotion(hero(*CHANGES, "Jump"), 5),
        Locomotion(hero(*CHANGES, "Jump")),
        np.random.default_rng(0),
    )
    for step, dt in enumerate([0, 1e-12, 5, *[0.05] * 60]):
        if step % 8 == 0:
            move, face = random.uniform(-1, 1, (2, 5, 2)) * (random.random((2, 5, 1)) > 0.3)
            jump = random.random(5) > 0.8
            crowd.controller.set_input(move=move, face=face, jump=jump)
            alone.controller.set_input(move=move[0], face=face[0], jump=jump[0])
        crowd.step(dt)
        alone.step(dt)
        assert np.isfinite(joints_of(crowd)).all()
    assert joints_of(crowd)[0] == pytest.approx(joints_of(alone)[0], abs=1e-4)
