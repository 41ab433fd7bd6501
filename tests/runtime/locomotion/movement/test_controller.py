from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_animator.model.errors import AnimatorError
from blender_animator.model.locomotion import (
    LOCOMOTION_VALUES,
    Gait,
    LocomotionSet,
    Movement,
    Prediction,
    TrajectorySettings,
)
from blender_animator.runtime.locomotion import Controller
from blender_animator.runtime.locomotion.movement.approach import stop_distance
from tests.support.locomotion import FORWARD, bare


def controller_with(**settings):
    return Controller(replace(bare("Idle"), locomotion=LocomotionSet(**settings)))


def run(controller, seconds, **inputs):
    controller.set_input(**inputs)
    for _ in range(round(seconds * 20)):
        controller.step(0.05)
    return controller.snapshot


def flags(snapshot):
    return {value.name for value in LOCOMOTION_VALUES if value.kind == "bool" and snapshot.value(value.name)[0]}


def test_gaits_and_their_speeds():
    controller = Controller(count=5)
    controller.set_input(move=(3, 4), walk=[1, 0, 0, 1, 0], sprint=[0, 0, 1, 1, 0], crouch=[0, 0, 0, 0, 1])
    snapshot = controller.step(5)
    assert snapshot.speeds == pytest.approx([2, 5, 8, 8, 1])
    assert snapshot.gaits.tolist() == [Gait.WALK, Gait.RUN, Gait.SPRINT, Gait.SPRINT, Gait.RUN]


def test_sprint_cancels_walk_and_the_toggle_is_ignored_meanwhile():
    controller = Controller()
    controller.toggle_walk()
    assert controller.step(0.1).gaits[0] == Gait.WALK
    controller.set_input(sprint=True)
    controller.toggle_walk()
    controller.set_input(sprint=False)
    assert controller.step(0.1).gaits[0] == Gait.RUN


def test_each_tick_measures_and_remembers():
    controller = Controller()
    first = run(controller, 0.1, move=(0.5, 0))
    second = controller.step(0.05)
    assert second.last.positions is first.positions
    assert second.acceleration_shares[0] == 0.5
    assert second.input_accelerations[0] == pytest.approx([1.5, 0])
    assert second.accelerations == pytest.approx((second.velocities - first.velocities) / 0.05)
    assert all(second.value(value.name).shape == (1,) for value in LOCOMOTION_VALUES)


def test_a_snapshot_never_changes():
    controller = Controller()
    snapshot = run(controller, 0.2, move=FORWARD)
    before = snapshot.positions.copy(), snapshot.trajectory.positions.copy()
    run(controller, 0.2, move=(1, 0), jump=True)
    assert (snapshot.positions == before[0]).all() and (snapshot.trajectory.positions == before[1]).all()
    for array in (snapshot.positions, snapshot.last.speeds, snapshot.trajectory.headings, snapshot.future_velocities):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(FrozenInstanceError):
        snapshot.speeds = None


@given(st.floats(0, 9), st.floats(0.5, 20), st.sampled_from([0, 0.01, 1, 8]))
def test_stop_distance_against_small_steps(speed, braking, friction):
    left, covered, dt = speed, 0.0, speed / (braking + friction * speed) / 1000
    while left > 0 and dt > 0:
        covered, left = covered + left * dt, left - (braking + friction * left) * dt
    assert stop_distance(*np.array([speed, braking, friction])) == pytest.approx(covered, rel=0.01, abs=1e-6)


def test_prediction_comes_true_whatever_the_step():
    controller = Controller()
    run(controller, 1, move=FORWARD)
    controller.set_input(move=(1, 0.3))
    positions, headings = controller.step(0).trajectory.at([0.0, 0.5, 1.0])
    assert run(controller, 0.5).positions == pytest.approx(positions[:, 1])
    assert controller.snapshot.trajectory.at(-0.5)[0][:, 0] == pytest.approx(positions[:, 0])
    assert controller.step(0.5).positions == pytest.approx(positions[:, 2])
    assert controller.headings == pytest.approx(headings[:, 2])


@pytest.mark.parametrize("move", [(0, 0), (0, 1), (0.6, 0.8)])
def test_predicts_the_stop_or_pivot(move):
    controller = Controller()
    run(controller, 2, move=FORWARD)
    controller.set_input(move=move)
    predicted = controller.step(0)
    while (now := controller.step(0.01)).velocities[0, :2] @ (move if any(move) else (0, 1)) < 0:
        pass
    assert predicted.stop_distances[0] > 0.3
    assert now.positions == pytest.approx(predicted.stop_positions, abs=0.03 if move[0] else 1e-3)
    assert now.stop_distances[0] == 0


def test_idle_and_moving_predictions_differ():
    controller = controller_with(trajectory=TrajectorySettings(idle=Prediction(speed_scale=0.1)))
    controller.set_input(move=FORWARD)
    assert controller.step(0).value("future_speed")[0] == pytest.approx(0.5)
    assert controller.step(3).value("future_speed")[0] == pytest.approx(5)


def test_queries_through_a_short_story():
    controller = Controller()
    assert flags(controller.step(0.1)) == set()
    assert flags(run(controller, 0.1, move=FORWARD)) == {"has_input", "is_moving", "is_starting"}
    assert flags(run(controller, 2)) == {"has_input", "is_moving"}
    assert 20 < run(controller, 0.05, move=(1, 0)).value("turn_angle")[0] < 90
    run(controller, 2, move=FORWARD)
    assert "is_pivoting" in flags(run(controller, 0.05, move=(0, 1)))
    assert "should_spin" in flags(run(controller, 2, move=FORWARD, face=(0, 1)))
    assert "is_stopping" in flags(run(controller, 0.1, move=(0, 0)))
    run(controller, 2)
    assert flags(run(controller, 0.05, face=FORWARD)) == {"should_turn_in_place"}
    run(controller, 2)
    controller.signal_traversed()
    assert flags(run(controller, 0.2)) == {"just_traversed"}
    assert flags(run(controller, 0.3)) == set()


@pytest.mark.parametrize(("speed", "landing"), [(4, "just_landed_light"), (8, "just_landed_heavy")])
def test_jumps_and_lands(speed, landing):
    controller, flight = controller_with(movement=Movement(jump_speed=speed)), 2 * speed / 9.81
    controller.set_input(jump=True)
    top = controller.step(flight / 2)
    assert top.in_air[0] and top.positions[0, 2] == pytest.approx(speed**2 / 2 / 9.81)
    assert top.trajectory.at([0.3, 1.0])[0][0, :, 2] == pytest.approx([top.positions[0, 2] - 9.81 * 0.045, 0])
    landed = controller.step(flight / 2 + 0.01)
    assert flags(landed) == {landing} and landed.landing_velocities[0, 2] == pytest.approx(-speed)
    assert flags(run(controller, 0.4)) == set()


def test_a_teleport_is_not_movement():
    controller = Controller()
    controller.positions, controller.headings = (100, 0, 0), 1.0
    snapshot = run(controller, 0.2)
    assert snapshot.value("past_speed")[0] == snapshot.speeds[0] == 0
    assert snapshot.headings[0] == pytest.approx(1)


def quad(a, b, c, d):
    return [[a, b, c], [a, c, d]]


def wall(y, height):
    return quad((-9, y, 0), (9, y, 0), (9, y, height), (-9, y, height))


def test_a_wall_stops_the_character_and_its_prediction_and_it_slides_along():
    controller = Controller()
    controller.set_collision(wall(-3, 3))
    assert run(controller, 0.5, move=FORWARD, sprint=True).trajectory.positions[0, :, 1].min() == pytest.approx(
        -2.7, abs=1e-6
    )
    blocked = controller.step(2)
    assert blocked.positions[0] == pytest.approx([0, -2.7, 0]) and blocked.speeds[0] < 1e-6
    slid = run(controller, 0.5, move=(1, -1)).positions[0]
    assert slid[0] > 0.5 and slid[1] == pytest.approx(-2.7)


def test_steps_up_a_kerb_climbs_a_ramp_and_falls_off_its_end():
    controller = Controller()
    controller.set_collision(wall(-1, 0.2) + quad((-9, -1, 0.2), (9, -1, 0.2), (9, -5, 2.2), (-9, -5, 2.2)))
    on_ramp = run(controller, 1.5, move=FORWARD, walk=True)
    assert on_ramp.positions[0, 2] == pytest.approx(0.2 + (-1 - on_ramp.positions[0, 1]) / 2)
    assert not on_ramp.in_air[0] and run(controller, 1.5).in_air[0]
    assert run(controller, 1).positions[0, 2] == 0


def test_without_a_floor_it_falls():
    controller = Controller()
    controller.set_collision(floor=None)
    assert run(controller, 1).positions[0, 2] == pytest.approx(-9.81 / 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda c: c.set_input(move=(np.nan, 0)), "NaN"),
        (lambda c: c.set_input(7, walk=True), "numbered 0 to 0"),
        (lambda c: c.step(-1), "backward"),
        (lambda c: c.set_collision([1, 2, 3]), "shape"),
        (lambda c: c.snapshot.value("sped"), "Choose from"),
        (lambda c: controller_with(movement=Movement(braking=0)), "braking is 0"),
    ],
)
def test_refuses_mistakes(mistake, message):
    with pytest.raises(AnimatorError, match=message):
        mistake(Controller())


def test_forward_and_sideways_speed_are_the_velocity_as_the_character_sees_it():
    snapshot = replace(Controller(count=3).snapshot, velocities=np.tile([3.0, -4.0, 9.0], (3, 1)))
    snapshot = replace(snapshot, headings=np.radians([0, 90, 180]))  # facing -Y, +X and +Y
    assert snapshot.value("forward_speed") == pytest.approx([4, 3, -4])
    assert snapshot.value("sideways_speed") == pytest.approx([3, -4, -3])


@pytest.mark.parametrize("nudge", [-1e-12, 0, 1e-12])
def test_rounding_does_not_choose_the_way_of_a_reversal(nudge):
    controller, starts = Controller(count=4), np.array([0.5, -0.5, 0, 1]) * np.pi
    controller.headings = starts + nudge
    controller.set_input(face=[(-1, 0), (1, 0), (0, 1), (0, -1)])
    assert np.sign(np.sin(controller.step(0.02).headings - starts)).tolist() == [-1, 1, 1, 1]
