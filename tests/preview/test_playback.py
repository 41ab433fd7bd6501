"""Playback without a window, where the test stands in for the timer."""

from dataclasses import replace

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import Blending, ClipMotion, Layer, State


@pytest.fixture
def previews(blender):
    from blender_animator.preview import playback

    yield playback
    playback.stop_all()


@pytest.fixture
def posts(blender):
    from tests.support import previewed

    return previewed


@pytest.fixture
def rig(posts):
    return posts.add_post()


@pytest.fixture
def playback(previews, rig):
    return previews.start(rig, Report())


def handlers(bpy):
    lists = (
        getattr(bpy.app.handlers, name) for name in ("load_pre", "depsgraph_update_post", "undo_post", "redo_post")
    )
    return [list(listeners) for listeners in lists]


def lean(playback, clip):
    """How far toward +X the post's top is in the clip's last frame."""
    bake = playback.animator.stepper.clips
    place = [known.name for known in bake.clips].index(clip)
    return (bake.skin()[bake.first_rows[place] + bake.frames[place] - 1, -1] @ (0, 0, 2, 1))[0]


def test_the_transport(blender, previews, rig):
    operators = blender.ops.blender_animator
    assert not operators.pause_preview.poll()
    operators.bake()
    playback = previews.playback_of(rig)
    assert not playback.playing
    operators.preview()
    assert previews.playback_of(rig) is playback and playback.playing
    operators.pause_preview()
    assert not playback.playing
    playback.set_parameter("Go")
    operators.step_preview()
    assert (playback.animator.time, playback.animator.state(0)) == (pytest.approx(1 / 24), "Bow")
    operators.reset_preview()
    assert (playback.animator.time, playback.animator.state(0), playback.animator.get("Go", 0)) == (0, "Sway", False)
    operators.stop_preview()
    assert previews.playback_of(rig) is None


def test_a_stopped_preview_leaves_no_timer_or_handler(blender, previews, rig):
    before = handlers(blender)
    previews.start(rig, Report())
    timer = previews.Previews.current().loop._timer
    assert blender.app.timers.is_registered(timer) and handlers(blender) != before
    previews.stop(rig)
    assert not blender.app.timers.is_registered(timer) and handlers(blender) == before
    assert not blender.context.window_manager.blender_animator_live


def test_widgets_set_parameters_for_all_or_for_the_watched_one(blender, previews, rig, playback):
    from blender_animator.preview.live import live_parameter

    settings = rig.blender_animator_preview
    live_parameter(playback, "Pace").as_float = 2.0
    settings.count, settings.watched, settings.watched_only = 4, 2, True
    previews.follow_edits()
    assert playback.animator.get("Pace").tolist() == [2.0] * 4
    live_parameter(playback, "Kind").as_int = 3
    blender.ops.blender_animator.fire_trigger(rig=rig.name, parameter="Hit")
    assert playback.animator.get("Kind").tolist() == [0, 0, 3, 0]
    assert playback.animator.get("Hit").tolist() == [False, False, True, False]
    assert live_parameter(playback, "Kind").as_int == 3


def test_the_history_replays_the_watched_instance(previews, rig, playback):
    settings = rig.blender_animator_preview
    settings.count, settings.watched, settings.vary_parameters, settings.vary_heading = 9, 5, 0.3, 1.0
    previews.follow_edits()
    playback.step(1.2)
    playback.set_parameter("Go")
    playback.step(0.1)
    again = playback.watched_at_start()
    for entry in playback.history:
        again.step(entry.seconds) if hasattr(entry, "seconds") else again.set(entry.name, entry.value)
    np.testing.assert_allclose(again.bone_transform("PostHigh", 0), playback.animator.bone_transform("PostHigh", 5))
    assert "Bow" in {event.name for event in playback.recent_events}
    assert {event.instance for event in playback.recent_events} == {5}


def test_editing_an_action_rebakes_only_that_clip(blender, previews, rig, playback):
    from blender_animator.scene.versions import assign_action, fcurves_of

    action = blender.data.actions["Sway"]
    assign_action(rig, action)
    blender.context.view_layer.update()
    playback.step(0.3)
    before = playback.character
    previews.follow_edits()
    assert playback.character is before

    fcurves_of(action, rig)[0].keyframe_points[1].co.y = -np.pi / 6
    blender.context.view_layer.update()
    previews.follow_edits()
    assert lean(playback, "Sway") == pytest.approx(0.5, abs=1e-5)
    assert [clip.name for clip in playback.character.clips if clip in before.clips] == ["Bow"]
    assert playback.character.meshes is before.meshes and playback.animator.progress(0) == pytest.approx(0.3)

    after = playback.character
    blender.context.view_layer.update()
    previews.follow_edits()
    assert playback.character is after, "baking must not count as an edit"


def test_actions_that_come_go_or_are_renamed(blender, previews, posts, rig, playback):
    posts.add_lean(rig, "Back", 0, np.pi / 2)
    blender.data.actions["Sway"].name = "Wave"
    blender.data.actions.remove(blender.data.actions["Bow"])
    rig.update_tag()
    blender.context.view_layer.update()
    previews.follow_edits()
    assert {clip.name for clip in playback.character.clips} == {"Back", "Wave"}
    assert lean(playback, "Back") == pytest.approx(-1, abs=1e-5)
    assert playback.character.graph.layers[0].states[0].motion.clip == "Wave"


def test_graph_edits_apply_without_a_restart(previews, rig, playback):
    playback.step(0.25)
    bake = playback.animator.stepper.clips
    next(node for node in rig.blender_animator.graph.nodes if getattr(node, "uid", "") == "a").speed = 2.0
    previews.follow_edits()
    playback.step(0.25)
    assert playback.animator.progress(0) == pytest.approx(0.75) and playback.animator.stepper.clips is bake


def test_a_renamed_bone_and_a_renamed_rig_play_on(previews, rig, playback):
    rig.data.bones[1].name, rig.name = "Top", "Mast"
    previews.follow_edits()
    assert previews.playback_of(rig) is playback and "Top" in playback.character.skeleton.names


def test_the_crowd_stands_clear_of_a_rig_away_from_the_origin(previews, posts):
    rig = posts.add_post(location=(10, 5, 1))
    settings = rig.blender_animator_preview
    settings.count, settings.vary_heading = 30, 1.0
    playback = previews.start(rig, Report())
    for settings.layout in ("GRID", "SCATTER"):
        previews.follow_edits()
        feet = playback.animator.bone_transform("PostLow")[:, :3, 3] - (10, 5, 1)
        np.testing.assert_allclose(feet[:, 2], 0, atol=1e-5)
        assert 1.5 < np.linalg.norm(feet, axis=1).min() < np.linalg.norm(feet, axis=1).max() < 12


def test_a_crowd_on_points_follows_them(blender, previews, rig, playback):
    blender.ops.mesh.primitive_plane_add(size=6, location=(0, 0, 2))
    plane, settings = blender.context.object, rig.blender_animator_preview
    plane.modifiers.new("Array", "ARRAY")
    settings.layout, settings.points = "POINTS", plane
    previews.follow_edits()
    feet = playback.animator.bone_transform("PostLow")[:, :3, 3]
    assert sorted(feet[:, 0].round(4)) == [-3, -3, 3, 3, 3, 3, 9, 9] and np.allclose(feet[:, 2], 2)
    plane.location.z = 5
    blender.context.view_layer.update()
    previews.follow_edits()
    assert np.allclose(playback.animator.positions[:, 2], 5)
    plane.data.clear_geometry()
    blender.context.view_layer.update()
    previews.follow_edits()
    assert "'Plane' has no vertices" in playback.problem and playback.animator.count == 8


def test_root_motion_moves_the_instances(blender, previews, posts):
    from blender_animator.scene.versions import new_fcurve

    rig = posts.add_post(graph=replace(posts.GRAPH, root_motion=True))
    curve = new_fcurve(blender.data.actions["Sway"], rig, 'pose.bones["PostLow"].location', 2)
    curve.keyframe_points.insert(1, 0)
    curve.keyframe_points.insert(25, 1.5)
    playback = previews.start(rig, Report())
    start = playback.crowd().positions.copy()
    playback.step(2.0)
    np.testing.assert_allclose(playback.crowd().positions - start, [(0, -3, 0)], atol=1e-4)


def test_the_classic_engine_advances_at_most_one_clip_frame_in_each_of_its_own(previews, rig, playback):
    rig.blender_animator_preview.classic, rig.blender_animator_preview.classic_fps = True, 10
    previews.follow_edits()
    playback.step(1.0)
    assert playback.animator.progress(0) == pytest.approx(10 / 24, abs=0.05)


def test_an_edit_that_the_classic_engine_refuses_is_explained_and_plays_once_that_is_off(
    blender, previews, posts, rig, playback
):
    from blender_animator.nodes.build import build_tree

    rig.blender_animator_preview.classic = True
    previews.follow_edits()
    layers = (*posts.GRAPH.layers, Layer("up", "Up", (State("c", "Nod", ClipMotion("Bow")),), entry="c"))
    graph = replace(posts.GRAPH, layers=layers, blending=Blending.LOCAL)
    rig.blender_animator.graph = build_tree(graph, dict(blender.data.actions.items()), "Layered")
    previews.follow_edits()
    assert "classic" in playback.problem and len(playback.character.graph.layers) == 1
    rig.blender_animator_preview.classic = False
    previews.follow_edits()
    assert not playback.problem and playback.animator.state(0, "Up") == "Nod"


def test_a_rig_without_a_graph_and_a_static_model_play_side_by_side(blender, previews, posts):
    rig = posts.add_post(graph=None)
    blender.ops.blender_animator.preview()
    blender.ops.mesh.primitive_cube_add()
    cube = blender.context.object
    previews.start(cube, Report())
    for model in (rig, cube):
        previews.playback_of(model).step(0.1)
    assert previews.playback_of(rig).animator.state(0) == "Bow"
    np.testing.assert_allclose(previews.playback_of(cube).animator.skin_matrices(0)[0], np.eye(4), atol=1e-6)


def test_without_a_graph_the_user_chooses_the_clip(blender, previews, posts, playback):
    assert playback.choices() == []
    rig = posts.add_post("Bare", graph=None)
    bare = previews.start(rig, Report())
    first, second = bare.choices()
    assert bare.animator.state(0) == first
    blender.ops.blender_animator.preview_state(state=second)
    rig.blender_animator_preview.count = 3
    previews.follow_edits()
    assert bare.animator.state().tolist() == [second] * 3 and np.ptp(bare.animator.progress()) > 0
    assert bare.watched_at_start().state(0) == second


def test_a_controller_steps_and_moves_the_crowd(playback):
    class Conveyor:
        restarts = 0

        def restart(self, playback):
            self.restarts += 1

        def step(self, playback, seconds):
            playback.animator.positions[:, 2] += seconds

    playback.driver = Conveyor()
    playback.step(0.5)
    assert (playback.crowd().positions[0, 2], playback.animator.time) == (0.5, 0)
    playback.reset()
    assert playback.driver.restarts == 1


def test_deleting_the_rig_or_loading_a_file_ends_the_preview(blender, previews, posts, rig, playback):
    blender.data.objects.remove(rig)
    previews.follow_edits()
    assert not previews.open_previews() and previews.Previews.current().loop is None
    previews.start(posts.add_post("Other"), Report())
    blender.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not previews.open_previews() and previews.Previews.current().loop is None


def test_changed_settings_are_saved_with_their_version(blender, rig, tmp_path):
    rig.blender_animator_preview.count = 3
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "post.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "post.blend"))
    settings = blender.data.objects["Post"].blender_animator_preview
    assert (settings.is_property_set("version"), settings.version) == (True, 1)


def test_settings_from_a_newer_release_are_refused(previews, rig):
    rig.blender_animator_preview.version = 99
    with pytest.raises(AnimatorError, match="'Post' were saved by a newer"):
        previews.start(rig, Report())
    assert not previews.open_previews()


def test_the_history_does_not_grow_while_nothing_is_changed(playback):
    for _ in range(100):
        playback.step(0.01)
    assert [entry.seconds for entry in playback.history] == [pytest.approx(1)]


def test_a_pose_marker_reaches_the_preview_of_a_rig_without_a_graph(blender, previews, rig):
    rig.blender_animator.graph = None
    playback = previews.start(rig, Report())
    action = blender.data.actions[playback.animator.state(0)]
    action.pose_markers.new("Post::Creak").frame = round(action.frame_range[1])
    previews.follow_edits()
    playback.step(1.5 * playback.character.clips[0].seconds)
    assert [event.name for event in playback.recent_events if event.kind == "event"] == ["Post::Creak"]


def test_the_viewport_plays_the_very_numbers_that_an_export_holds(blender, previews, rig, playback, tmp_path):
    for precision in (0, 0.004):
        rig.blender_animator.precision = precision
        previews.follow_edits()
        blender.ops.blender_animator.export_model(directory=str(tmp_path), filename="Post")
        shipped = load_character(tmp_path / "Models/Post/Post.character").asset
        assert shipped.precision == pytest.approx(precision or shipped.precision)
        assert np.array_equal(playback.animator.stepper.clips.skin(), shipped.animation.skin())
