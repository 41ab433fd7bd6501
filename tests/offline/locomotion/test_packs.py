import re
from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.locomotion import ClipRange, Database, DatabaseKind, Role, TakeOverride
from blender_animator.offline.locomotion.clip_names import read_names
from blender_animator.offline.locomotion.setup import LocomotionChoices, with_locomotion
from tests.support.locomotion import edited
from tests.support.packs import members, pack, renamed, rescaled, set_up, without_last_frames


def sorted_out(character, *overrides):
    report = Report()
    return with_locomotion(character, report, LocomotionChoices(overrides)), report


def speeds(character):
    movement = character.locomotion.movement
    return movement.walk_speed, movement.run_speed


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Jog_Fwd_Loop", Role.RUN),
        ("Armature|mixamo.com|Standing Walk Back", Role.WALK),
        ("SPRINTING", Role.SPRINT),
        ("Falling Idle", Role.FALL),
        ("Jump_Idle", Role.FALL),
        ("jumpStart", Role.TAKE_OFF),
        ("Hard Landing", Role.HEAVY_LAND),
        ("Crouch_Idle_Loop", Role.CROUCH_IDLE),
        ("Crouched To Standing", Role.NONE),
        ("Idle_To_Run", Role.START),
        ("Run_To_Idle", Role.STOP),
        ("RunFwdTurn180", Role.PIVOT),
        ("Turn90L", Role.TURN),
        ("Take 001", Role.AUTO),
    ],
)
def test_names_give_roles(name, role):
    assert (read_names([name])[name].role, read_names([name])[name].other_doing) == (role, "")


def test_names_rule_clips_out_unless_they_all_share_the_word():
    names = ["Swim_Idle_Loop", "Sitting_Idle", "Run_swordAttack", "Driving_Loop"]
    assert all(name.other_doing for name in read_names(names).values())
    assert not any(name.other_doing for name in read_names(["Aim_Idle", "Aim_Walk", "Aim_Run"]).values())


def test_says_what_each_clip_does_and_why_others_are_left_out():
    character, report = sorted_out(pack("Idle", "Walk", "Strafe_Left", "Run", "Jump", "Attack"))
    assert members(character)["Loops"] == ["Idle", "Walk", "Strafe_Left", "Run"]
    assert [take.mirror for take in character.locomotion.databases[0].takes] == [False, False, True, False]
    said = "\n".join(report.notes)
    assert "Walk (walk, 1.40 m/s, forward); Strafe_Left (walk, 1.40 m/s, 60 degrees left)" in said
    assert "its name says that it does something else: Attack." in said
    tested = {test.value for row in character.locomotion.chooser.rows for test in row.tests}
    assert {"is_starting", "is_pivoting", "should_turn_in_place", "just_landed_light", "just_landed_heavy"} <= tested


@pytest.mark.parametrize("factor", [0.01, 1, 100])
def test_motion_alone_finds_the_roles_at_any_size(factor):
    character, _ = sorted_out(rescaled(renamed(pack()), factor))
    assert members(character)["Loops"] == ["clip0", "clip1", "clip2"] and members(character)["Land"] == ["clip3"]
    assert speeds(character) == pytest.approx((1.4 * factor, 4 * factor), rel=0.03)


def test_a_loop_may_leave_out_its_repeated_frame():
    assert speeds(sorted_out(without_last_frames(pack()))[0]) == pytest.approx((1.4, 4), rel=0.03)


def test_a_name_that_the_motion_belies_is_left_out():
    character, report = sorted_out(renamed(pack(), "Idle", "Walk", "Swim", "Crouch_Idle", "Run"))
    assert {clip for clips in members(character).values() for clip in clips} == {"Idle", "Walk"}
    assert any("isn't a loop of steps: Run." in note for note in report.notes)


@pytest.mark.parametrize("names", [("Idle", "Walk"), ("Idle", "Run")])
def test_one_loop_makes_a_run_that_is_faster_than_the_walk(names):
    walk, run = speeds(sorted_out(pack(*names))[0])
    assert run > 1.5 * walk > 0


def test_a_pack_of_gaits_alone_borrows_a_stand():
    character, report = sorted_out(pack("Walk", "Run"))
    assert "stand is made from 'Walk'" in report.warnings[0] and members(character)["Loops"] == ["Walk", "Run"]


def test_a_step_or_two_is_no_walk():
    character = renamed(pack("Idle", "WalkStop"))
    idle, stop = character.clips
    with pytest.raises(AnimatorError, match="walks or runs"):
        sorted_out(replace(character, clips=(idle, replace(stop, keys=stop.keys[round(0.7 * stop.rate) :]))))


def test_overrides_win():
    character = renamed(pack(), "Idle", "Walk", "Swim", "Jump", "Attack")
    overrides = TakeOverride("Swim", Role.RUN, speed=3.0), TakeOverride("Jump", Role.NONE)
    result, _ = sorted_out(character, *overrides)
    assert speeds(result) == (pytest.approx(1.4, rel=0.02), 3) and "Jump" not in members(result)
    assert 3 in set_up(character, *overrides).asset.locomotion.database.grids[0].speeds
    _, report = sorted_out(pack(), TakeOverride("Run", direction=np.pi))
    assert any(re.search(r"Run \(run, \S+ m/s, backward", note) for note in report.notes)
    assert members(sorted_out(pack(), TakeOverride("Run", loop=False))[0])["Loops"] == ["Idle", "Walk"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (TakeOverride("Wlak", Role.WALK), "no clip called 'Wlak'"),
        (TakeOverride("Attack", Role.WALK), "'Attack' has the role walk, but isn't a loop"),
        (TakeOverride("Walk", speed=-1), "speed -1"),
        (TakeOverride("Idle", Role.NONE), "lacks an idle clip"),
    ],
)
def test_an_override_that_cannot_work_is_refused(override, message):
    with pytest.raises(AnimatorError, match=message):
        sorted_out(pack(), override)


def test_a_blending_database_needs_a_loop():
    character = replace(sorted_out(pack())[0], graph=None)
    with pytest.raises(AnimatorError, match="'Loops' blends loops, but none"):
        edited(character, databases=(Database("Loops", (ClipRange("Idle"),), DatabaseKind.BLEND),))


@pytest.mark.parametrize(
    ("path", "loops", "jump"),
    [
        (
            "universal/AnimationLibrary_Godot_Standard.gltf",
            "Idle_Loop Walk_Loop Jog_Fwd_Loop Sprint_Loop",
            "Jump_Start",
        ),
        ("quaternius/KnightCharacter.blend", "Idle Walking Run", "Jump"),
    ],
)
def test_real_packs(shared, blender, path, loops, jump):
    from benchmarks.support.gait_measures import WAYS, measure_gaits
    from benchmarks.support.locomotion_takes import read_takes

    character = set_up(read_takes([shared / "data/characters" / path]))
    assert members(character)["Loops"] == loops.split() and members(character)["Jump"] == [jump]
    gaits = measure_gaits(character, WAYS, np.ones(1), seconds=2)
    assert gaits.slides.max() < 0.1 and gaits.facings.max() < 20
