from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.locomotion_measures import measure_stop, slides, stop_slides, stopping_graph
from blender_animator.model.graph import ClipMotion, DistanceMode, DistanceMotion, Event, Graph, Layer, State
from blender_animator.model.locomotion import Marker
from blender_animator.offline.asset import build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, drive
from tests.support.locomotion import FORWARD, clip_of, edited, walker

TOES = [walker().skeleton.index(name) for name in ("Toe.L", "Toe.R")]


def unlocked():
    return edited(walker(), databases=(), matching={"foot_lock": False})


def playing(clip, mode, loop=True, events=()):
    state = State("s", "S", DistanceMotion(ClipMotion(clip, events), mode), loop)
    return Locomotion(build_asset(replace(unlocked(), graph=Graph((Layer("base", "Base", (state,), entry="s"),)))))


@pytest.mark.parametrize("speed", [0.8, 1.4, 2.0])
def test_stops_on_the_target_with_little_slide(speed):
    stop = measure_stop(unlocked(), "WalkStop", speed, seconds=2)
    assert stop.miss < 0.02 and stop.slide < 0.5 * stop.slide_by_time


def test_a_stop_begins_on_the_foot_that_is_down():
    character = walker("Idle", "WalkForward", "WalkStart", "WalkStop")
    metres, mirrored = stop_slides(character, "WalkStop", walk=True, phases=4)
    assert metres.max() < 0.05 and mirrored[0] != mirrored[2] and mirrored[1] != mirrored[3]
    one_sided = edited(character, markers=(Marker("WalkStop", mirror=False),))
    assert one_sided.asset.locomotion.database.curves[0].mirror == -1


@pytest.mark.parametrize("mode", [DistanceMode.ADVANCE, DistanceMode.SCALE_RATE])
def test_a_cycle_keeps_pace_with_the_ground_and_fires_its_events(mode):
    locomotion, steps = playing("WalkForward", mode, events=(Event(0.5, "Feet::Step"),)), []
    locomotion.animator.on("Feet::Step")(steps.append)
    joints, controller = drive(locomotion, [CourseSegment(3, (0, -0.7), walk=True)])
    laps = -controller[-1, 1] / (1.4 * clip_of(walker(), "WalkForward").seconds)
    assert locomotion.animator.progress(0) == pytest.approx(laps, rel=0.03)
    assert len(steps) == round(laps)
    assert slides(joints, TOES, 60).mean() < 0.03


def test_a_start_is_as_far_from_its_marker_as_the_character_has_gone():
    locomotion = playing("WalkStart", DistanceMode.TO_TARGET, loop=False)
    joints, controller = drive(locomotion, [CourseSegment(1.2, FORWARD, walk=True)])
    curve = locomotion.animator.drivers.database.curves[0].distance
    assert curve.distance_at(locomotion.match().seconds) == pytest.approx(-controller[-1, 1])
    assert slides(joints, TOES, 60).mean() < 0.03


def test_a_pivot_reaches_its_marker_as_the_character_turns_back():
    graph = stopping_graph("WalkPivot")
    graph = replace(graph, parameters=(replace(graph.parameters[0], source="is_pivoting"),))
    locomotion = Locomotion(build_asset(replace(unlocked(), graph=graph)))
    locomotion.controller.set_input(move=FORWARD, walk=True)
    locomotion.step(3)
    joints, controller = drive(locomotion, [CourseSegment(1.5, (0, 1), walk=True)])
    hips, curve = (joints[:, walker().skeleton.index("Hips")], locomotion.animator.drivers.database.curves[0].distance)
    assert hips[:, 1].min() == pytest.approx(controller[:, 1].min(), abs=0.08)
    assert curve.distance_at(locomotion.match().seconds) == pytest.approx(np.ptp(controller[:, 1]), abs=0.03)
    assert slides(joints, TOES, 60).mean() < 0.15
