"""The crowd preview in a real window."""

import weakref
from pathlib import Path

import addon_utils
import bpy
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

from blender_animator.model.clip_table import ClipTable
from blender_animator.model.errors import Report
from blender_animator.pipeline.importing import import_files
from blender_animator.preview import playback as previews
from blender_animator.scene.versions import assign_action
from tests.support import figures, read_back
from tests.support.previewed import add_post
from tests.support.window_screen import changed_share
from tests.support.window_ui import EXTENSION

BESIDE = 1.6  # where the first post stands, in metres along X


def stage(ui, distance=7.0):
    """An empty scene seen from the front."""
    bpy.data.batch_remove(list(bpy.data.objects))
    area = ui.area()
    view = area.spaces.active.region_3d
    view.view_rotation, view.view_location = Euler((np.pi / 2, 0, 0)).to_quaternion(), (1, 0, 1)
    view.view_distance = distance
    return area


def run(ui, operator):
    with ui.context(ui.area()):
        assert getattr(bpy.ops.blender_animator, operator)() == {"FINISHED"}


def post(ui, *arguments, **options):
    with ui.context(ui.area()):
        return add_post(*arguments, **options)


def color_at(pixels, region, point):
    x, y = location_3d_to_region_2d(region, region.data, point)
    return pixels[len(pixels) - 1 - region.y - int(y), region.x + int(x)].astype(int)


def is_red(color):
    return bool(color[0] > 1.8 * color[1] and color[0] > 80)


def play_and_look(ui):
    area = stage(ui)
    region, rig, seen = ui.region(area), post(ui), {}
    run(ui, "preview")
    playback = previews.playback_of(rig)
    yield from ui.wait_until(lambda: playback.animator.time > 0.1, "time to pass")
    upright = yield from ui.screenshot("upright")
    playback.set_parameter("Go")
    yield from ui.wait_until(lambda: playback.animator.progress(0) > 0.3 and playback.animator.state(0) == "Bow")
    bowed = yield from ui.screenshot("bowed")
    top, side = (BESIDE + 0.05, -0.2, 1.8), (BESIDE + 0.6, -0.2, 1.0)
    seen["upright"] = [is_red(color_at(upright, region, point)) for point in (top, side)]
    seen["bowed"] = [is_red(color_at(bowed, region, point)) for point in (top, side)]

    run(ui, "pause_preview")
    with ui.context(area):
        bpy.ops.mesh.primitive_cube_add(size=0.3, location=(BESIDE, -0.4, 0.2))
        bpy.ops.mesh.primitive_cube_add(size=0.3, location=(BESIDE, 0.4, 0.7))
    covered, covering = (BESIDE, -0.55, 0.2), (BESIDE, -0.2, 0.7)
    for projection in ("PERSP", "ORTHO"):
        region.data.view_perspective = projection
        pixels = yield from ui.screenshot(projection.lower())
        seen[projection] = [is_red(color_at(pixels, region, point)) for point in (covered, covering)]
    with ui.context(area):
        bpy.ops.screen.region_quadview()
    for view in area.spaces.active.region_quadviews:
        view.view_location, view.view_distance = (1, 0, 1), 7
    pixels = yield from ui.screenshot("quad")
    regions = [it for it in area.regions if it.type == "WINDOW"]
    seen["quad"] = [is_red(color_at(pixels, it, (BESIDE + 0.5, 0, 1.0))) for it in regions]
    with ui.context(area):
        bpy.ops.screen.region_quadview()
    run(ui, "stop_preview")
    seen["picked"] = yield from _pick(ui)
    return seen


def show_overlays(ui):
    area = stage(ui, 12)
    area.spaces.active.region_3d.view_rotation = Euler((1.2, 0, 0.3)).to_quaternion()
    post(ui, "Blue", (-4, -3, 0), (0.05, 0.1, 0.8, 1), None)
    run(ui, "bake")
    settings = post(ui).blender_animator_preview
    settings.count = 12
    run(ui, "bake")
    yield from ui.show_sidebar(area)
    plain, changes = (yield from ui.screenshot("plain", ui.region(area))), {}
    options = {"coloring": "WEIGHTS", "show_skeleton": True, "show_texture": True, "show_statistics": False}
    for name, value in (*options.items(), ("coloring", "DETAIL")):
        before = getattr(settings, name)
        setattr(settings, name, value)
        changes[f"{name} {value}"] = changed_share(plain, (yield from ui.screenshot(name, ui.region(area))))
        setattr(settings, name, before)
    return {"changes": changes, "previews": previews.open_previews()}


def _pick(ui):
    area = stage(ui, 12)
    region, rig = ui.region(area), post(ui, "Other")
    rig.blender_animator_preview.count = 4
    run(ui, "bake")
    yield from ui.settle()
    with ui.context(area, "WINDOW"):
        bpy.ops.blender_animator.pick_instance("INVOKE_DEFAULT")
    x, y = location_3d_to_region_2d(region, region.data, (-BESIDE, 0, 1.5))
    yield from ui.click(region.x + x, region.y + y)
    playback = previews.playback_of(rig)
    yield from ui.wait_until(lambda: playback.watched, "another instance to be watched", 10)
    return playback.animator.positions[playback.watched]


def survive(ui):
    """Each step ends with redraws, so a dangling reference would crash or raise."""
    area, seen = stage(ui), {}

    def playing():
        bpy.context.view_layer.objects.active = bpy.data.objects["Post"]
        run(ui, "preview")
        yield from ui.wait(0.15)

    def undoable(operator, **options):
        with ui.context(area):
            operator(**options)
        yield from ui.wait(0.15)
        yield from ui.settle()

    post(ui)
    path = str(Path(ui.folder) / "post.blend")
    yield from undoable(bpy.ops.ed.undo_push, message="Rig")
    yield from playing()
    playback = previews.playback_of(bpy.data.objects["Post"])
    bowed = playback.animator.stepper.clips.skin().copy()
    bpy.data.actions["Bow"].fcurves[0].keyframe_points[0].co.y = 1.0
    yield from undoable(bpy.ops.ed.undo_push, message="Key")
    yield from ui.wait_until(
        lambda: not np.allclose(playback.animator.stepper.clips.skin(), bowed), "the edit to be baked", 10
    )
    yield from undoable(bpy.ops.ed.undo)
    yield from ui.wait_until(
        lambda: np.allclose(playback.animator.stepper.clips.skin(), bowed), "the undo to be baked", 10
    )
    seen["undo"] = previews.playback_of(bpy.data.objects["Post"]) is playback and playback.playing

    yield from undoable(bpy.ops.wm.save_as_mainfile, filepath=path)
    bpy.data.objects["Post"].select_set(True)
    yield from undoable(bpy.ops.object.delete)
    yield from ui.wait_until(lambda: not previews.open_previews(), "the deleted rig's preview to end", 10)
    yield from undoable(bpy.ops.ed.undo_push, message="Delete")
    yield from undoable(bpy.ops.ed.undo)

    yield from playing()
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False)
    yield from ui.settle()
    seen["load"] = previews.open_previews()

    yield from playing()
    renderer = weakref.ref(previews.view_of(bpy.data.objects["Post"]).renderer)
    addon_utils.disable(EXTENSION, default_set=True)
    yield from ui.screenshot("disabled")
    seen["disable"] = previews.open_previews()
    seen["freed"] = renderer() is None
    addon_utils.enable(EXTENSION, default_set=True)
    return seen


def read_the_shaders_back(ui):
    yield
    figure = figures.figure()
    bake = ClipTable(figure.skeleton, figure.clips)
    errors = {
        name: read_back.worst_error(figure, figures.random_crowd(bake, *mix)) for name, mix in figures.MIXES.items()
    }
    read_back.probing_device.cache_clear()
    return {"back end": gpu.platform.backend_type_get(), "errors": errors}


def play_import(ui, folder):
    """Compares the preview with Blender's own drawing of the same rig in the same pose, moved to the same place."""
    area = stage(ui, 2.5)
    bpy.context.preferences.system.viewport_aa = "OFF"  # the preview has none
    region, space = ui.region(area), area.spaces.active
    space.region_3d.view_perspective, space.overlay.show_overlays, space.show_gizmo = "ORTHO", False, False
    space.shading.light, space.shading.show_object_outline = "FLAT", False
    with ui.context(area):
        (rig,) = import_files(sorted(Path(folder).iterdir()), Report())
    assign_action(rig, bpy.data.actions[0])
    bpy.context.scene.frame_set(13)
    run(ui, "bake")
    playback = previews.playback_of(rig)
    playback.animator.play(bpy.data.actions[0].name)
    playback.step(0.5)
    yield from ui.screenshot("both", area)
    place = playback.animator.positions[0]
    space.region_3d.view_location = (place[0], 0, 1)
    space.show_object_viewport_mesh = False
    previewed = yield from ui.screenshot("preview", region)
    run(ui, "stop_preview")
    empty = yield from ui.screenshot(None, region)
    space.show_object_viewport_mesh = True
    space.region_3d.view_location = (0, 0, 1)
    native = yield from ui.screenshot("native", region)
    ours, theirs = ((np.abs(pixels.astype(int) - empty).max(axis=-1) > 30) for pixels in (previewed, native))
    return {
        "overlap": (ours & theirs).sum() / (ours | theirs).sum(),
        "mirrored": (ours[:, ::-1] & theirs).sum() / (ours[:, ::-1] | theirs).sum(),
        "height": np.ptp(playback.box[:, 2]),
    }
