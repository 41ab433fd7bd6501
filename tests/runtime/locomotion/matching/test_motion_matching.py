from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.support.locomotion_measures import fixed_course, measure_course, measure_takes, slides
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import MatchingMotion, Parameter, ParameterKind
from blender_animator.model.locomotion import Chooser, ChooserRow, ChooserTest, ClipRange, Database
from blender_animator.model.vectors import length
from blender_animator.offline.asset import AUTOMATIC, AssetBuilder, build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import CourseSegment, drive, joints_of
from blender_animator.runtime.locomotion.movement.steering import PathFollower, Wanderer
from tests.support.locomotion import FORWARD, bare, edited, walker

SHORT = [
    CourseSegment(0.3),
    CourseSegment(2, FORWARD, walk=True),
    CourseSegment(1.5, (1, 0), walk=True),
    CourseSegment(1.5, (-1, 0), walk=True),
    CourseSegment(1.7),
]
WALKS = ("Idle", "WalkForward", "WalkStart", "WalkStop")


def play(locomotion, seconds, **inputs):
    locomotion.controller.set_input(**inputs)
    for _ in range(round(seconds * 20)):
        locomotion.step(0.05)
    return locomotion.match()


def test_walks_a_course_with_planted_feet():
    lap = measure_course(walker(), SHORT)
    unlocked = measure_course(edited(walker(), matching={"foot_lock": False}), SHORT)
    assert lap.slide < min(0.03, unlocked.slide / 3)
    assert lap.hips_gap < 0.08 and lap.length_error < 1e-4
    assert 3 < lap.switches < 20
    assert lap.acceleration < 1.25 * measure_takes(walker(), "Walk").acceleration


def test_inertialization_hides_the_switches():
    cut = measure_course(edited(walker(), matching={"blend_seconds": 0}), SHORT[:3])
    assert measure_course(walker(), SHORT[:3]).acceleration < cut.acceleration / 2


def test_the_targets_on_captured_takes(shared, blender):
    from benchmarks.support.locomotion_takes import read_takes
    from blender_animator.offline.locomotion.setup import with_locomotion

    paths = sorted((shared / "data/mocap/accad").glob("Male1_[AB]*.bvh"))
    character = build_asset(with_locomotion(read_takes(paths), Report()), AUTOMATIC)
    lap, takes = measure_course(character, fixed_course(True)[:11]), measure_takes(character, "Walk")
    assert lap.slide < 1.5 * takes.slide and lap.acceleration < 1.25 * takes.acceleration
    assert lap.hips_gap < 0.15 and lap.length_error < 0.01


def test_cycles_alone_still_start_and_stop():
    locomotion = Locomotion(walker("Idle", "Walk", "Run"))
    steps = [({}, 0.2), ({"move": FORWARD, "walk": True}, 0.7), ({"walk": False}, 1.5), ({"move": (0, 0)}, 2)]
    assert [play(locomotion, seconds, **inputs).clip for inputs, seconds in steps] == ["Idle", "Walk", "Run", "Idle"]


def test_strafes_without_sideways_takes():
    character = walker(*WALKS)
    joints, _ = drive(Locomotion(character), [CourseSegment(2.5, (1, 0), FORWARD, walk=True)])
    index = character.skeleton.index
    assert slides(joints[90:], [index("Toe.L"), index("Toe.R")], 60).mean() < 0.05


def test_turns_on_the_spot_by_stepping():
    character = walker("Idle", "WalkForward")
    joints, _ = drive(Locomotion(character), [CourseSegment(2.5, face=(1, 0))])
    index = character.skeleton.index
    across = joints[-1, index("Foot.L")] - joints[-1, index("Foot.R")]
    assert across[1] > 0.7 * length(across)


def test_jumps_and_reports_its_match():
    locomotion = Locomotion(walker())
    rows = walker().locomotion.chooser.rows
    match = play(locomotion, 1.5, move=FORWARD)
    assert rows[match.row].name == "Run" and match.clip.startswith("Run")
    assert list(match.costs) == [
        "foot position",
        "foot velocity",
        "hip velocity",
        "trajectory position",
        "trajectory facing",
    ]
    assert match.trajectory.at(0.5)[0] == pytest.approx(locomotion.controller.snapshot.trajectory.at(0.5)[0], abs=0.4)
    assert match.costs["foot position"] > 0
    match = play(locomotion, 0.6, jump=True)
    assert (match.clip, match.databases) == ("Jump", ("Fall",))
    assert play(locomotion, 0.4).databases == ("Land Loops",)
    assert play(locomotion, 0.5).clip.startswith("Run")


def test_never_jumps_into_the_last_frames_and_answers_a_sharp_change_at_once():
    locomotion = Locomotion(edited(walker(*WALKS), matching={"search_seconds": 5, "end_margin": 0.5}))
    ((_, driver),) = locomotion.animator.drivers.by_state.values()
    library = driver.database
    for selection in (search.set for search in driver.chooser.by_row.values()):
        takes = library.take_of_row[selection.rows]
        left, first = (
            library.poses.first_rows[takes] + library.poses.frames[takes] - selection.rows,
            selection.rows == library.poses.first_rows[takes],
        )
        assert (library.loops[takes] | first | (left > 0.5 * library.rate)).all()
    play(locomotion, 0.2)
    assert play(locomotion, 0.05, move=FORWARD).clip == "WalkStart"


def test_chooser_rows_ranges_and_fallback():
    databases = tuple(Database(name, (ClipRange(name),)) for name in ("Idle", "WalkForward", "RunForward"))
    rows = (
        ChooserRow("Nothing to search", (), ("Missing",)),
        ChooserRow("Crouch", (ChooserTest("stance"), ChooserTest("has_input", negate=True)), ("Idle",)),
        ChooserRow("Fast", (ChooserTest("speed", 2, np.inf),), ("RunForward",)),
    )
    locomotion = Locomotion(edited(walker(), databases=databases, chooser=Chooser(rows, ("WalkForward",))), 3)
    play(locomotion, 1, move=[(0, 0), FORWARD, (0, 0)], crouch=[1, 0, 0])
    matches = [locomotion.match(instance) for instance in range(3)]
    assert [(match.row, match.clip) for match in matches] == [(1, "Idle"), (2, "RunForward"), (None, "WalkForward")]
    assert "'Missing'" in locomotion.warnings[0]


def test_no_match_and_no_fallback_searches_everything():
    locomotion = Locomotion(edited(walker(*WALKS), chooser=Chooser()))
    assert play(locomotion, 0.1).databases == ("Idle", "Walk")


def test_an_empty_database_warns_and_stays_finite():
    locomotion = Locomotion(edited(walker(*WALKS), databases=(Database("Walk"),), chooser=Chooser()))
    assert play(locomotion, 0.2, move=FORWARD) is None
    assert np.isfinite(joints_of(locomotion)).all()
    assert "'Walk' is empty" in locomotion.warnings[0] and "no poses to match" in locomotion.warnings[1]


def test_a_character_without_locomotion_is_refused():
    with pytest.raises(AnimatorError, match="--locomotion"):
        Locomotion(build_asset(bare("Idle")))


def test_odd_steps_and_teleports_leave_a_sound_pose():
    locomotion = Locomotion(walker(*WALKS))
    hips = walker().skeleton.index("Hips")
    locomotion.controller.set_input(move=(1, 0))
    for dt in (0, 1e-12, 0.016, 5, 0, 0.016, 100, 0.016):
        locomotion.controller.positions += (50, 0, 0)
        locomotion.step(dt)
        assert length(joints_of(locomotion)[0, hips, :2] - locomotion.controller.positions[0, :2]) < 0.35


def test_animation_on_another_thread_needs_only_snapshots():
    together, apart = Locomotion(walker(*WALKS)), Locomotion(walker(*WALKS))
    together.controller.set_input(move=(1, 0))
    snapshots = []
    for _ in range(20):
        together.step(0.05)
        snapshots.append(together.controller.snapshot)
    with ThreadPoolExecutor(1) as thread:
        list(thread.map(apart.animate, snapshots, [0.05] * 20))
    assert (joints_of(apart) == joints_of(together)).all()


def test_graph_parameters_read_the_character_and_a_state_may_fix_its_database():
    character = walker(*WALKS)
    (layer,) = character.graph.layers
    parameters = (
        Parameter("a", "Speed", ParameterKind.FLOAT, source="speed"),
        Parameter("b", "Go", ParameterKind.TRIGGER, source="has_input"),
        Parameter("c", "Odd", ParameterKind.BOOL, source="nonsense"),
    )
    layer = replace(layer, states=(replace(layer.states[0], motion=MatchingMotion("Idle")),))
    locomotion = Locomotion(
        build_asset(replace(character, graph=replace(character.graph, layers=(layer,), parameters=parameters)))
    )
    assert play(locomotion, 1.5, move=FORWARD, walk=True).databases == ("Idle",)
    assert locomotion.animator.get("Speed", 0) == pytest.approx(1.4) and locomotion.animator.get("Go", 0)
    assert "'nonsense'" in locomotion.warnings[0]


def test_an_edit_applies_without_restarting():
    builder = AssetBuilder()
    locomotion = Locomotion(builder.build(walker(*WALKS), None, Report()))
    before, library = play(locomotion, 1, move=FORWARD, walk=True), locomotion.animator.drivers.database
    slower = edited(walker(*WALKS), movement={"walk_speed": 1.0}, chooser=Chooser())
    locomotion.reload(builder.build(slower, None, Report()))
    assert locomotion.animator.drivers.database is library and locomotion.match().seconds == before.seconds
    locomotion.reload(
        edited(walker(*WALKS), movement={"walk_speed": 1.0}, databases=(Database("One", (ClipRange("WalkForward"),)),))
    )
    assert play(locomotion, 1).clip == "WalkForward"
    assert locomotion.controller.snapshot.speeds[0] == pytest.approx(1)


def test_a_crowd_wanders_within_its_bounds_and_each_plays_as_it_would_alone():
    crowd, alone = Locomotion(walker(*WALKS), 12), Locomotion(walker(*WALKS))
    wanderer, furthest = Wanderer(12, np.zeros(2), 2), 0
    for _ in range(80):
        moves = wanderer.moves(crowd.controller.snapshot, 0.1)
        for locomotion, move in ((crowd, moves), (alone, moves[0])):
            locomotion.controller.set_input(move=move)
            locomotion.step(0.1)
        furthest = max(furthest, length(crowd.controller.positions).max())
    assert 2 < furthest < 4
    assert joints_of(crowd)[0] == pytest.approx(joints_of(alone)[0], abs=1e-4)


@pytest.mark.parametrize("walk", [True, False])
def test_follows_a_path_to_its_end(walk):
    controller = Locomotion(walker()).controller
    follower, nearest = PathFollower(np.array([[0, 0], [0, -6], [5, -6.0]])), np.inf
    for _ in range(130):
        controller.set_input(move=follower.moves(controller.snapshot), walk=walk)
        nearest = min(nearest, length(controller.step(0.1).positions[0] - (0, -6, 0)))
    assert nearest < 1.5
    assert controller.positions[0] == pytest.approx([5, -6, 0], abs=0.1) and not controller.snapshot.moving[0]
