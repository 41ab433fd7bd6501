"""Crowd to Scene, against the Python runtime skinned in plain numpy."""

import subprocess
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest

from blender_animator.model.errors import Cancelled, Report
from blender_animator.model.graph import Blending, ClipMotion, Condition, Layer, State, Transition
from blender_animator.model.steps import finish
from blender_animator.nodes.build import build_tree
from blender_animator.pipeline.crowd.job import crowd_steps
from blender_animator.preview import playback as previews
from blender_animator.scene.properties.rigs import actions_by_clip
from tests.support import baked_crowd
from tests.support.baked_crowd import instances_of, only_crowd, vertices_at
from tests.support.crowd_reference import apart, runtime_vertices
from tests.support.previewed import GRAPH, add_lean, add_post
from tests.window.faces_scenario import key_on_track

MILLIMETRE = 1e-3


def previewed(rig, frames, changes=None, steps=1):
    """Steps the preview over the frame range, and gives its vertices at `frames`. `changes` are by frame."""
    scene, shown = bpy.context.scene, {}
    playback = previews.playback_of(rig) or previews.bake(rig, Report())
    for frame in np.arange(scene.frame_start, scene.frame_end + 0.01, 1 / steps).tolist():
        if frame > scene.frame_start:
            previews.step(rig, scene.render.fps_base / scene.render.fps / steps)
        for change in (changes or {}).get(frame, ()):
            playback.set_parameter(*change)
        if frame in frames:
            shown[frame] = runtime_vertices(playback)
    return shown


def bake():
    assert bpy.ops.blender_animator.crowd_to_scene() == {"FINISHED"}
    return only_crowd()


def error_of(crowd, shown):
    order = np.random.default_rng(0).permutation(list(shown)).tolist()
    return max(apart(vertices_at(crowd, frame), shown[frame]) for frame in order)


def crowd_of_posts(count=6, graph=GRAPH, **place):
    rig = add_post(graph=graph, **place)
    rig.blender_animator_preview.count, rig.blender_animator_preview.vary_heading = count, 1
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 3, 22
    return rig


def restless(blending, layers=()):
    """Go bows, and letting go interrupts that blend."""
    there = Transition("t", "a", "b", (Condition("go"),), has_exit_time=False, duration=0.4, interruptible=True)
    back = replace(there, id="u", source="b", target="a", conditions=(Condition("go", value=0),))
    return replace(GRAPH, layers=(replace(GRAPH.layers[0], transitions=(there, back)), *layers), blending=blending)


def meshes_at(crowd, frame):
    bpy.context.scene.frame_set(frame)
    return len({it.object.data.as_pointer() for it in instances_of(crowd)})


def first_mesh(crowd):
    for instance in instances_of(crowd):
        return instance.object.data.copy()


def data_counts():
    return [len(it) for it in (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups, bpy.data.scenes)]


ADDED = Layer("top", "Top", (State("s", "Sway", ClipMotion("Sway")),), (), "s", weight=0.7, additive=True)


@pytest.mark.parametrize(
    ("graph", "classic"),
    [(restless(Blending.MATRIX), False), (restless(Blending.LOCAL, [ADDED]), False), (GRAPH, True)],
    ids=["matrix", "local with a layer", "classic"],
)
def test_it_holds_what_the_preview_showed(blender, graph, classic):
    rig = crowd_of_posts(graph=graph, location=(3, -2, 1))
    rig.blender_animator_preview.classic = classic
    shown = previewed(rig, range(3, 23), {6: [("Go", 1)], 11: [("Go", 0)]})
    time = previews.playback_of(rig).animator.time

    assert error_of(bake(), shown) < MILLIMETRE
    assert apart(shown[3], shown[10]) > 0.2
    assert previews.playback_of(rig).animator.time == time


def test_it_needs_no_preview_and_follows_variety_and_units(blender):
    hit = Transition("t", "a", "b", (Condition("hit"),), has_exit_time=False, duration=0.2)
    rig = crowd_of_posts(graph=replace(GRAPH, layers=(replace(GRAPH.layers[0], transitions=(hit,)),)))
    bpy.context.scene.unit_settings.scale_length = 0.5
    row = rig.blender_animator_preview.varied.add()
    row.name, row.varies, row.per_minute = rig.blender_animator.graph.parameters["Hit"].uid, True, 120
    crowd = bake()

    assert previews.open_previews() == 0
    assert bpy.context.view_layer.objects.active == rig
    assert error_of(crowd, previewed(rig, (3, 9, 22))) < 2 * MILLIMETRE
    assert set(previews.playback_of(rig).animator.state()) == {"Sway", "Bow"}


@pytest.mark.parametrize(("replay", "waited"), [(False, 0.3), (True, 5)])
def test_late_changes_hold_from_the_start(blender, replay, waited):
    rig = crowd_of_posts()
    rig.blender_animator_crowd.replay = replay
    expected = previewed(rig, (5, 12), {3: [("Go", 1)]})
    previews.playback_of(rig).reset()
    previews.step(rig, waited)
    previews.playback_of(rig).set_parameter("Go", 1)

    assert error_of(bake(), expected) < MILLIMETRE


def test_a_rig_without_a_graph_plays_the_chosen_clip(blender):
    rig = crowd_of_posts(graph=None)
    previews.bake(rig, Report()).choose("Sway")
    shown = previewed(rig, (3, 17))

    assert error_of(bake(), shown) < MILLIMETRE


def test_shape_keys_and_props(blender):
    rig = crowd_of_posts()
    body = rig.children[0]
    prop = bpy.data.objects.new("Shield", body.data.copy())
    bpy.context.scene.collection.objects.link(prop)
    prop.parent, prop.location, prop.scale, prop.hide_viewport = rig, (-0.7, 0, 0), (-0.5, 0.5, 0.3), True
    body.shape_key_add(name="Basis")
    for name, axis, moved in (("Swell", 0, slice(4)), ("Bulge", 1, slice(2, 10))):
        block = body.shape_key_add(name=name, from_mix=False)
        block.value = 0
        for point in block.data[moved]:
            point.co[axis] *= 2.5
        key_on_track(body.data.shape_keys, block, "value", 0.8, ("Bow", "Sway")[axis])
    key_on_track(prop, prop, "hide_viewport", False, "Bow")
    shown = previewed(rig, range(3, 23), {6: [("Go", 1)]})
    crowd = bake()

    assert set(previews.playback_of(rig).animator.curves) == {"Swell", "Bulge"}
    assert error_of(crowd, shown) < MILLIMETRE
    assert [len(vertices_at(crowd, frame)[0]) for frame in (3, 22)] == [12, 24]
    faces = first_mesh(crowd).polygons
    assert sum(face.normal.z > 0.99 and abs(face.center.z - 0.6) < 0.01 for face in faces) == 1  # though mirrored


def test_locomotion_plays_without_the_add_on(blender, tmp_path):
    bpy.ops.blender_animator.add_sample()
    rig, bpy.context.scene.frame_end = bpy.context.object, 30
    rig.blender_animator_preview.count, rig.blender_animator_crowd.steps = 3, 2
    bpy.ops.blender_animator.wander()
    shown = previewed(rig, (1, 12.5, 21, 30), steps=2)
    bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"))
    frames = ["21", "1", "30", "12.5", "21.25", "21.5"]
    subprocess.run(
        [sys.executable, baked_crowd.__file__, tmp_path / "farm.blend", tmp_path / "seen.npz", *frames], check=True
    )

    seen = np.load(tmp_path / "seen.npz")
    assert max(apart(seen[f"{frame:g}"], vertices) for frame, vertices in shown.items()) < MILLIMETRE
    assert np.abs(seen["30"] - seen["1"]).max() > 0.5
    assert np.abs(seen["21.25"] - (seen["21"] + seen["21.5"]) / 2).max() < 0.1 * np.abs(seen["21.5"] - seen["21"]).max()


def test_root_motion_carries_each_character_its_own_way(blender):
    bpy.ops.blender_animator.add_sample()
    rig, bpy.context.scene.frame_end = bpy.context.object, 40
    walking = Layer("base", "Base", (State("w", "Walk", ClipMotion("WalkForward")),), (), "w")
    graph = replace(GRAPH, layers=(walking,), root_motion=True)
    rig.blender_animator.graph = build_tree(graph, actions_by_clip(rig), "Walking")
    rig.blender_animator_preview.count, rig.blender_animator_preview.vary_heading = 3, 1
    shown = previewed(rig, (1, 25, 40))
    moves = np.mean(shown[40], axis=1) - np.mean(shown[1], axis=1)

    assert error_of(bake(), shown) < MILLIMETRE
    assert np.linalg.norm(moves, axis=1).min() > 1 and np.ptp(moves, axis=0).max() > 1


def test_shared_meshes_stay_within_the_error_that_is_stated(blender):
    rig = crowd_of_posts(200)
    rig.blender_animator_crowd.share_meshes, rig.blender_animator_crowd.tolerance = True, 0.02
    shown = previewed(rig, (3, 8, 22), {6: [("Go", 1)]})
    crowd = finish(crowd_steps(rig, report := Report()))
    stated = float(report.outcome.split("within ")[1].split()[0]) * MILLIMETRE

    assert MILLIMETRE < error_of(crowd, shown) <= stated <= 0.02
    assert meshes_at(crowd, 3) < 15
    assert meshes_at(crowd, 22) == 1


def test_the_file_grows_by_a_few_bytes_for_each_character_and_frame(blender, tmp_path):
    crowd_of_posts(500).children[0].modifiers.new("Dense", "SUBSURF").levels = 3
    sizes = []
    for last in (42, 82):
        bpy.context.scene.frame_end = last
        bake()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"), compress=False)
        sizes.append((tmp_path / "crowd.blend").stat().st_size)

    assert 0 < sizes[1] - sizes[0] < 30 * 500 * 40


def test_baking_again_replaces_the_crowd_and_keeps_its_object(blender):
    rig = crowd_of_posts()
    crowd = bake()
    counts, crowd.location.z, rig.blender_animator_preview.count = data_counts(), 5, 9

    assert bake() == crowd
    assert data_counts() == counts
    assert not any(item.name.endswith(".001") for item in (*bpy.data.meshes, *bpy.data.objects, *bpy.data.node_groups))
    assert [round(points[:, 2].min()) for points in vertices_at(crowd, 4)] == [5] * 9


@pytest.mark.parametrize("at", [0.05, 0.5, 0.98])
def test_cancelling_leaves_the_earlier_crowd(blender, at):
    def listen(share, _doing):
        if share >= at:
            raise Cancelled

    rig = crowd_of_posts()
    crowd = bake()
    counts, rig.blender_animator_preview.count = data_counts(), 9
    with pytest.raises(Cancelled):
        finish(crowd_steps(rig, Report(on_progress=listen)))

    assert data_counts() == counts
    assert len(vertices_at(crowd, 4)) == 6


def test_too_much_is_refused_with_the_memory_that_it_would_need(blender):
    crowd_of_posts(1_000_000)
    counts, bpy.context.scene.frame_end = data_counts(), 1002
    with pytest.raises(
        RuntimeError, match=r"1,000,000 of 'Post' over 1,000 frames could need 244.6 GB.*limit is 16 GB"
    ):
        bake()

    assert data_counts() == counts


def test_a_crowd_that_shares_too_little_stops_at_the_limit(blender, monkeypatch):
    rig = crowd_of_posts(20)
    rig.blender_animator_crowd.share_meshes, rig.blender_animator_crowd.tolerance = True, 0.001
    rig.blender_animator_preview.vary_speed, bpy.context.scene.frame_end = 1, 60
    bpy.data.actions["Sway"].name = "Old"
    rig.blender_animator.graph = build_tree(GRAPH, {"Sway": add_lean(rig, "Sway", 0, -3)}, "Wild")
    monkeypatch.setattr("blender_animator.pipeline.crowd.size.MOST_BYTES", 150_000)
    with pytest.raises(RuntimeError, match="Few of 'Post' are in like poses"):
        bake()


def test_a_crowd_of_a_newer_version_is_left_alone(blender):
    crowd_of_posts()
    bake()["animator_crowd"] = 2
    with pytest.raises(RuntimeError, match="newer Blender Animator"):
        bake()


def test_materials_find_their_own_uvs_and_colours(blender):
    rig = crowd_of_posts(2)
    body = rig.children[0]
    other = bpy.data.objects.new("Hat", body.data.copy())
    bpy.context.scene.collection.objects.link(other)
    other.parent, other.material_slots[0].link = rig, "OBJECT"
    other.material_slots[0].material = bpy.data.materials.new("Felt")
    for obj, name, value, domain in ((body, "A", 0.25, "POINT"), (other, "B", 0.75, "CORNER")):
        obj.data.uv_layers.new(name=f"UV {name}").uv.foreach_set("vector", np.full(72, value, np.float32))
        colors = obj.data.color_attributes.new(f"Paint {name}", "FLOAT_COLOR", domain)
        colors.data.foreach_set("color", np.full(4 * len(colors.data), value, np.float32))
        obj.data.attributes.default_color_name = colors.name
    mesh = first_mesh(bake())

    uvs = next(layer for layer in mesh.uv_layers if layer.active_render)
    colors = mesh.color_attributes[mesh.attributes.default_color_name]
    seen = {
        (mesh.materials[face.material_index].original, uvs.uv[corner].vector.x, colors.data[corner].color[0])
        for face in mesh.polygons
        for corner in face.loop_indices
    }
    assert seen == {(bpy.data.materials["Post"], 0.25, 0.25), (bpy.data.materials["Felt"], 0.75, 0.75)}
    assert {"UV A", "UV B", "Paint A", "Paint B"} <= set(mesh.attributes.keys())


def test_a_static_model_with_instances(blender):
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3), rotation=(0, 0, 1))
    crate, parts = bpy.context.object, bpy.data.collections.new("Parts")
    parts.objects.link(bpy.data.objects.new("Part", crate.data))
    holder = bpy.data.objects.new("Holder", None)
    bpy.context.scene.collection.objects.link(holder)
    holder.parent, holder.location.z, holder.instance_type, holder.instance_collection = crate, 3, "COLLECTION", parts
    crate.blender_animator_preview.count, bpy.context.scene.frame_end = 4, 2
    crowd = bake()

    assert error_of(crowd, previewed(crate, (1, 2))) < MILLIMETRE
    assert np.ptp(vertices_at(crowd, 1)[0][:, 2]) == pytest.approx(5)
    assert meshes_at(crowd, 1) == 1


def test_less_detail_keeps_fewer_of_the_same_vertices(blender):
    rig = crowd_of_posts(2)
    rig.children[0].modifiers.new("Dense", "SUBSURF").levels = 2
    whole, rig.blender_animator_crowd.detail = vertices_at(bake(), 20)[1], 0.25
    simple = vertices_at(bake(), 20)[1]

    assert 0.15 * len(whole) < len(simple) < 0.35 * len(whole)
    assert np.linalg.norm(simple[:, None] - whole, axis=2).min(axis=1).max() < 1e-5
    assert np.ptp(simple, axis=0) == pytest.approx(np.ptp(whole, axis=0), abs=0.15)
