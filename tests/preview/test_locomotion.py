from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model import graph as graphs
from blender_animator.model.errors import AnimatorError, Report
from tests.support.walker import add_walker


@pytest.fixture
def previews(blender):
    from blender_animator.preview import playback

    yield playback
    playback.stop_all()


@pytest.fixture
def rig(blender, previews):
    rig = add_walker()
    blender.ops.blender_animator.set_up_locomotion()
    return rig


@pytest.fixture
def settings(rig):
    return rig.blender_animator_locomotion


@pytest.fixture
def play(blender, previews, rig):
    def play(seconds):
        """Where the crowd is after each tenth of a second, shape (tenths, count, 3)."""
        blender.context.view_layer.update()
        previews.follow_edits()
        playback, places = previews.playback_of(rig), []
        for _ in range(round(10 * seconds)):
            playback.step(0.1)
            places.append(playback.animator.positions.copy())
        return np.array(places)

    return play


def start(rig, steering="WANDER", report=None):
    from blender_animator.preview.locomotion.run import Steering, start_run

    return start_run(rig, Steering[steering], report or Report())


def add_line(blender, *points):
    curve = blender.data.objects.new("Way", blender.data.curves.new("Way", "CURVE"))
    spline = curve.data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [value for point in points for value in (*point, 0, 1)])
    blender.context.collection.objects.link(curve)
    return curve


def lines(previews, rig):
    from blender_animator.editor.locomotion.readout import lines_of

    playback = previews.playback_of(rig)
    return [text for text, _, _ in lines_of(playback, playback.driver)]


def test_it_walks_a_curve_to_its_end_and_follows_when_the_curve_moves(blender, rig, play):
    curve = add_line(blender, (2, 0), (2, -3), (5, -3))
    assert blender.ops.blender_animator.follow_curve() == {"FINISHED"}
    assert play(1)[:, 0, 0] == pytest.approx(2, abs=0.01)
    curve.data.splines[0].points[2].co.x = 4
    assert play(7)[-1, 0] == pytest.approx((4, -3, 0), abs=0.15)


def test_a_wall_stops_it_until_the_wall_is_deleted(blender, rig, settings, play):
    add_line(blender, (0, 0), (0, -20))
    blender.ops.mesh.primitive_cube_add(location=(0, -3, 1))
    blender.ops.blender_animator.add_obstacles()
    blender.ops.blender_animator.follow_curve()
    assert play(3)[-1, 0, 1] == pytest.approx(-2 + settings.movement.radius, abs=0.01)
    blender.ops.object.delete()
    assert play(2)[-1, 0, 1] < -3


def test_a_crowd_wanders_near_a_rig_that_stands_away_from_the_origin(blender, previews, rig, settings, play):
    rig.location, rig.blender_animator_preview.count, settings.preview.wander_radius = (30, 10, 0), 4, 2
    blender.context.view_layer.update()
    blender.ops.blender_animator.wander()
    places, playback = play(4), previews.playback_of(rig)
    assert np.ptp(places, axis=0).max(axis=1).min() > 0.5
    assert np.abs(places - (30, 10, 0)).max() < 12
    hips = playback.animator.bone_transform("Hips")[:, :2, 3]
    assert hips == pytest.approx(playback.footings(slice(None))[:, :2], abs=0.4)
    rig.blender_animator_preview.count = 2
    assert play(0.1).shape == (1, 2, 3)


def test_edits_apply_without_a_restart_and_a_bad_one_is_shown(blender, previews, rig, settings, play):
    add_line(blender, (0, 0), (0, -50))
    blender.ops.blender_animator.follow_curve()
    before, playback = play(2)[-1, 0, 1], previews.playback_of(rig)
    settings.movement.walk_speed = 0.8
    way = play(2)[:, 0, 1]
    assert way[0] < before and (way[-2] - way[-1]) / 0.1 == pytest.approx(0.8, abs=0.02)
    settings.left_foot = "Paw"
    assert play(0.5)[-1, 0, 1] < way[-1]
    assert "'Paw'" in playback.problem
    settings.left_foot = ""
    play(0.1)
    assert playback.problem == ""


def test_the_readout_names_the_row_or_says_that_none_applies(previews, rig, settings, play):
    start(rig, "KEYS")
    play(0.3)
    assert "Row: Run" in lines(previews, rig)
    settings.rows.clear()
    play(0.3)
    assert lines(previews, rig)[2:4] == ["No chooser row applies", "Searching: Idle, Walk, Run, Loops"]


@pytest.mark.parametrize(
    ("spoil", "steering", "message"),
    [
        (lambda it: setattr(it, "right_foot", "Paw"), "WANDER", "foot bone, 'Paw'"),
        (lambda it: it.databases.clear(), "WANDER", "no pose database"),
        (lambda it: [database.takes.clear() for database in it.databases], "WANDER", "no takes"),
        (lambda it: None, "CURVE", "no curve"),
    ],
)
def test_a_refusal_says_why_and_opens_no_preview(previews, rig, settings, spoil, steering, message):
    spoil(settings)
    with pytest.raises(AnimatorError, match=message):
        start(rig, steering)
    assert not previews.open_previews()


def test_one_empty_database_is_a_warning_until_it_is_filled(blender, previews, rig, settings, play):
    settings.databases["Run"].takes.clear()
    start(rig, report=(report := Report()))
    assert any("'Run' is empty" in warning for warning in report.warnings)
    assert np.isfinite(play(0.5)).all()
    settings.databases["Run"].takes.add().action = blender.data.actions["RunForward"]
    play(0.1)
    assert previews.playback_of(rig).warnings == []


def test_a_recording_puts_blenders_bones_where_the_run_had_them(blender, previews, rig, play):
    add_line(blender, (2, 1), (2, -1), (9, -1))
    blender.context.scene.render.fps = 30
    blender.ops.blender_animator.follow_curve()
    animator, toes = previews.playback_of(rig).animator, []
    for _ in range(3):
        play(1)
        toes.append(animator.bone_transform("Toe.L", 0)[:3, 3])
    assert blender.ops.blender_animator.record_action(name="Stroll", seconds=2) == {"FINISHED"}
    assert tuple(rig.animation_data.action.frame_range) == (1, 61)
    for frame, toe in zip((1, 31, 61), toes, strict=True):
        blender.context.scene.frame_set(frame)
        assert np.array(rig.matrix_world @ rig.pose.bones["Toe.L"].head) == pytest.approx(toe, abs=1e-3)


def stopping_graph():
    """Walks by distance while it has input, and stops on its target."""
    walk = graphs.DistanceMotion(graphs.ClipMotion("WalkForward"), graphs.DistanceMode.ADVANCE)
    stop = graphs.DistanceMotion(graphs.ClipMotion("WalkStop"), graphs.DistanceMode.TO_TARGET)
    states = graphs.State("walk", "Walk", walk), graphs.State("stop", "Stop", stop, loop=False)
    brake = graphs.Transition("t", "walk", "stop", (graphs.Condition("p"),), has_exit_time=False)
    stopping = graphs.Parameter("p", "Stopping", graphs.ParameterKind.BOOL, source="is_stopping")
    return graphs.Graph((graphs.Layer("base", "Base", states, (brake,), "walk"),), (stopping,), graphs.Blending.LOCAL)


def give_graph(blender, rig, graph):
    from blender_animator.nodes.build import build_tree

    rig.blender_animator.graph = build_tree(graph, dict(blender.data.actions.items()), "Graph")


def test_a_graph_of_distance_states_previews_plainly_and_then_by_its_sources(blender, previews, rig, play):
    give_graph(blender, rig, stopping_graph())
    playback = previews.start(rig, Report())
    play(0.5)
    assert playback.animator.progress(0) > 0
    add_line(blender, (0, 0), (0, -3))
    blender.ops.blender_animator.follow_curve()
    play(1)
    assert playback.animator.state(0) == "Walk"
    play(4)
    assert (playback.animator.state(0), lines(previews, rig)[-1]) == ("Stop", "WalkStop")
    for _ in range(2):
        blender.ops.blender_animator.locomotion_add(owner="blender_animator_locomotion", collection="markers")
    assert [marker.action.name for marker in rig.blender_animator_locomotion.markers] == ["WalkForward", "WalkStop"]


def test_a_classic_graph_is_set_aside_until_it_gets_a_matching_state(blender, previews, rig, play):
    from blender_animator.editor.live import live_of

    speed = graphs.Parameter("s", "Speed", graphs.ParameterKind.FLOAT)
    give_graph(blender, rig, replace(graphs.graph_of_clips(["Idle"]), parameters=(speed,)))
    playback = previews.start(rig, Report())
    playback.set_parameter("Speed", 2)
    start(rig)
    assert (playback.animator.state(0), playback.parameters) == ("Locomotion", ())
    tree = rig.blender_animator.graph
    assert live_of(tree, tree) is None
    playback.rearrange(playback.spec)
    blender.ops.blender_animator.add_matching_state()
    play(0.2)
    assert (playback.problem, [known.id for known in playback.parameters]) == ("", ["s"])
    assert live_of(tree, tree).values == {"s": 0}
    assert lines(previews, rig)[1] == "State: Locomotion"
    with pytest.raises(RuntimeError, match="already has"):
        blender.ops.blender_animator.add_matching_state()


def test_without_a_floor_a_fall_ends_with_a_message(rig, settings, play):
    settings.preview.use_floor = False
    start(rig)
    with pytest.raises(AnimatorError, match="Turn on Floor"):
        play(5)


def test_the_sample_can_be_moved_as_it_comes(blender, previews):
    blender.ops.blender_animator.add_sample()
    report = Report()
    run = start(blender.context.object, report=report)
    assert report.warnings == [] and "set aside" in report.notes[-1]
    assert run.match(0).costs
