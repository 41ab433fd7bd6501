"""Imports an Animator from a game's scene and exports back to it, in a real window."""

import bpy

from blender_animator.panels.game import BLENDER_ANIMATOR_PT_game
from blender_animator.pipeline.export.log import last_messages


def to_and_from_the_game(ui, mesh, scene):
    view = ui.area()
    with ui.context(view):
        bpy.ops.blender_animator.import_files(filepath=mesh)
        bpy.ops.ed.undo_push()
    _open_the_game_panel()
    yield from ui.show_sidebar(view)
    yield from ui.screenshot("empty")

    with ui.context(view):
        bpy.ops.blender_animator.import_animator("INVOKE_DEFAULT", True, filepath=scene)
    browser = yield from ui.wait_until(_file_browser, "the file browser")
    yield from ui.settle(10)
    with bpy.context.temp_override(window=browser[0], area=browser[1]):
        bpy.ops.file.execute()
    yield from ui.wait_until(lambda: not _file_browser(), "the file browser to close")
    yield from ui.move(*ui.centre(view))
    yield from ui.screenshot("choice")
    asked_first = bpy.data.objects["Hero"].blender_animator.graph is None
    yield from ui.key("RET")
    graph = yield from ui.wait_until(lambda: bpy.data.objects["Hero"].blender_animator.graph, "the graph", 10)

    rig = bpy.data.objects["Hero"]
    rig.blender_animator_game.object_name = "Twin"
    with ui.context(view):
        bpy.ops.blender_animator.export_to_game("INVOKE_DEFAULT")
    messages = yield from ui.wait_until(lambda: last_messages(rig), "the export")
    yield from ui.screenshot("exported")
    return {"asked_first": asked_first, "graph": graph.name, "messages": [text for _, text in messages]}


def _file_browser():
    windows = bpy.context.window_manager.windows
    return next(((each, area) for each in windows for area in each.screen.areas if area.type == "FILE_BROWSER"), None)


def _open_the_game_panel():
    """Scripts can't open a panel, so it is registered again, open and on top."""
    panel = BLENDER_ANIMATOR_PT_game
    bpy.utils.unregister_class(panel)
    panel.bl_options, panel.bl_order = set(), 0
    bpy.utils.register_class(panel)
