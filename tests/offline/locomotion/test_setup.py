from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.locomotion_measures import measure_course
from blender_animator.model.clip import Clip
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import MatchingMotion, graph_of_clips
from blender_animator.model.locomotion import ClipRange, Database, LocomotionSet, Movement
from blender_animator.model.pose import Pose
from blender_animator.offline.asset import build_asset
from blender_animator.offline.locomotion.biped import find_body
from blender_animator.offline.locomotion.setup import fit_movement, with_locomotion
from blender_animator.runtime.ik.two_bone import Legs
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, drive
from tests.support.locomotion import FORWARD, bare, clip_of, edited, places, stranger, walker


def members(character):
    return {database.name: {take.clip for take in database.takes} for database in character.locomotion.databases}


def speeds(movement):
    return movement.walk_speed, movement.run_speed, movement.sprint_speed


def test_sorts_clips_and_fits_speeds():
    report = Report()
    character = with_locomotion(bare(), report)
    found = members(character)
    assert found["Walk"] == {f"Walk{end}" for end in ("Forward", "Start", "Stop", "Pivot", "TurnLeft", "TurnRight")}
    assert {"RunStop", "SprintForward"} < found["Run"] and "Idle" in found["Idle"] and found["Jump"] == {"Jump"}
    assert report.notes[0].endswith(": Walk, Run.") and report.notes[1].endswith(": Attack.") and not report.warnings
    assert speeds(character.locomotion.movement) == pytest.approx((1.4, 4, 6), rel=0.02)


def test_another_studios_takes():
    character = build_asset(with_locomotion(stranger(), Report()))
    assert speeds(character.locomotion.movement) == pytest.approx((0.84, 2.4, 3.6), rel=0.05)
    assert all("klaW" in name for name in members(character)["Walk"])
    assert all(take.start > 0 for database in character.locomotion.databases for take in database.takes)
    lap = measure_course(
        character, [CourseSegment(2, FORWARD, walk=True), CourseSegment(1.5, (1, 0), walk=True), CourseSegment(1.5)]
    )
    assert lap.slide < 0.03 and lap.hips_gap < 0.06 and lap.length_error < 1e-4 and lap.acceleration < 40


def test_a_long_take_is_split_by_what_it_does():
    parts, ahead = [], 0.0
    for name in ("WalkStart", "WalkStop", "Idle", "Idle", "RunStart", "RunStop", "Idle"):
        keys = clip_of(bare(), name).keys
        translation = keys.translation.copy()
        translation[:, 0] += ahead - translation[0, 0]
        ahead = translation[-1, 0]
        parts.append((translation, keys.rotation, keys.stretch))
    session = Clip("Session", clip_of(bare(), "Idle").rate, Pose(*map(np.concatenate, zip(*parts, strict=True))))
    running = sum(len(part[0]) for part in parts[:4]) / session.rate
    databases = {
        d.name: d.takes for d in with_locomotion(replace(bare(), clips=(session,)), Report()).locomotion.databases
    }
    assert session.seconds > 15 and databases["Idle"]
    assert databases["Walk"][0].start < 1 and databases["Walk"][0].end < running
    assert all(take.start > running - 2 for take in databases["Run"])


def test_fit_reads_only_the_databases_takes():
    databases = (Database("All", (ClipRange("WalkForward"), ClipRange("SprintForward"))),)
    movement = fit_movement(edited(walker(), databases=databases, movement=Movement(gravity=3)), Report())
    assert speeds(movement) == pytest.approx((1.4, 6, 6), rel=0.02) and movement.gravity == 3


def test_keeps_the_users_set_and_graph():
    character = replace(edited(walker(), movement={"walk_speed": 0.9}), graph=graph_of_clips(["Idle", "Locomotion"]))
    result = with_locomotion(character, Report())
    (layer,) = result.graph.layers
    assert result.locomotion is character.locomotion
    assert len({state.name for state in layer.states}) == 3
    assert (layer.entry, layer.states[-1].motion) == (layer.states[-1].id, MatchingMotion())


def test_says_what_is_missing():
    with pytest.raises(AnimatorError, match="walks or runs"):
        with_locomotion(bare("Idle", "Attack"), Report())
    with pytest.raises(AnimatorError, match="no clips"):
        with_locomotion(replace(bare(), clips=()), Report())
    for names in (["WalkForward"], ["Walk"], ["Walk", "Run", "Attack"]):
        with pytest.raises(AnimatorError, match="lacks an idle clip"):
            with_locomotion(bare(*names), Report())


def crouched(name, depth=0.28):
    """The clip with its feet drawn up by IK; preparing it puts them back on the floor."""
    skeleton, clip = bare().skeleton, clip_of(bare(), name)
    body, keys = find_body(skeleton, bare().clips, LocomotionSet()), clip.keys[np.arange(clip.frames)]
    legs = Legs(skeleton, body)
    legs.shift_ankles(keys, legs.place(keys), np.tile((0, 0, depth), (clip.frames, 2, 1)))
    moved = places(skeleton, keys) - places(skeleton, clip.keys)
    assert np.abs(moved[:, body.feet + body.toes] - (0, 0, depth)).max() < 1e-5
    return Clip(f"Low {name}", clip.rate, keys)


def test_crouching_takes_get_their_own_database_and_row():
    upright = bare("Idle", "WalkForward", "WalkStart", "WalkStop")
    character = with_locomotion(
        replace(upright, clips=(*upright.clips, crouched("Idle"), crouched("WalkForward"))), Report()
    )
    assert members(character)["Crouch"] == {"Low Idle", "Low WalkForward"}
    locomotion, played = Locomotion(build_asset(character)), []
    for leg in (CourseSegment(0.2, crouch=True), CourseSegment(1, FORWARD, crouch=True), CourseSegment(0.2, FORWARD)):
        drive(locomotion, [leg])
        played.append(locomotion.match().clip)
    assert played[:2] == ["Low Idle", "Low WalkForward"] and played[2].startswith("Walk")


def test_a_run_that_never_holds_its_speed_is_still_a_run():
    run = clip_of(bare(), "RunForward")
    swinging = np.arange(0, 1.5, 1 / run.rate)
    uneven = replace(run, keys=run.sample(run.seconds / 2 * (swinging / 1.5 + (swinging / 1.5) ** 2)))
    character = with_locomotion(replace(bare(), clips=(*bare("Idle", "WalkForward").clips, uneven)), Report())
    assert members(character)["Run"] == {"RunForward"}
    assert character.locomotion.movement.run_speed > 2.2
