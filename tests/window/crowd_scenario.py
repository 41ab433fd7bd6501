"""Crowd to Scene in a real window."""

import bpy

from blender_animator.preview import playback as previews
from tests.support.baked_crowd import only_crowd, vertices_at
from tests.support.crowd_reference import apart, runtime_vertices
from tests.window.export_scenario import is_busy
from tests.window.preview_scenario import BESIDE, color_at, is_red, post, run, stage


def press(ui, area):
    yield from ui.move(*ui.centre(area))
    with ui.context(area):
        bpy.ops.blender_animator.crowd_to_scene("INVOKE_DEFAULT", True)
    yield from ui.settle()


def characters():
    return [len(obj.data.vertices) for obj in bpy.context.scene.objects if obj.name.endswith("Crowd")]


def bake_cancel_and_undo(ui):
    area, scene, seen = stage(ui), bpy.context.scene, {}
    rig = post(ui)
    rig.blender_animator_preview.count, scene.frame_end = 5, 20
    run(ui, "bake")
    previews.playback_of(rig).set_parameter("Go", 1)
    for _ in range(3):
        run(ui, "step_preview")
    expected = runtime_vertices(previews.playback_of(rig))
    with ui.context(area):
        bpy.ops.ed.undo_push()
    yield from press(ui, area)
    yield from ui.wait_until(characters, "the crowd")
    run(ui, "stop_preview")
    seen["error"] = apart(vertices_at(only_crowd(), 4), expected)
    scene.frame_set(20)
    seen["bowed"] = is_red(color_at((yield from ui.screenshot("crowd")), ui.region(area), (BESIDE + 0.3, -0.2, 1.05)))

    rig.blender_animator_preview.count, scene.frame_end = 2000, 20_000
    yield from press(ui, area)
    seen["busy"] = is_busy(ui, "crowd_to_scene")
    yield from ui.screenshot("progress")
    yield from ui.key("ESC")
    yield from ui.wait_until(lambda: not is_busy(ui, "crowd_to_scene"), "the bake to stop", timeout=20)
    seen["counts"] = [characters()]

    rig.blender_animator_preview.count, scene.frame_end, rig.blender_animator_crowd.detail = 7, 20, 0.9
    yield from press(ui, area)
    yield from ui.wait_until(lambda: not is_busy(ui, "crowd_to_scene"), "the second bake")
    for keys in ({}, {}, {"shift": True}):
        seen["counts"].append(characters())
        yield from ui.key("Z", ctrl=True, **keys)
    seen["counts"].append([len(vertices_at(only_crowd(), 9))])
    return seen
