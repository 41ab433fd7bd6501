"""Scenarios that check the harness itself, on Blender's own interface."""

import bpy

import blender_animator
from tests.support.window_screen import changed_share


def use_mouse_and_keys(ui):
    view, cube = ui.area(), bpy.data.objects["Cube"]
    x, y = ui.centre(view)
    yield from ui.click(x - 300, y + 100)
    assert not cube.select_get()
    yield from ui.drag((x - 100, y - 100), (x + 100, y + 100))
    assert cube.select_get()

    before = yield from ui.screenshot("before", view)
    yield from ui.key("F2")
    yield from ui.type("Crate 7")
    yield from ui.key("RET")
    yield from ui.search(view, "Monkey")
    yield from ui.key("S")
    yield from ui.type("4")
    yield from ui.key("RET")
    after = yield from ui.screenshot("after", view)
    yield from ui.show_sidebar(view, "View")
    yield from ui.screenshot("window")
    names = [item.name for item in bpy.data.objects]
    return {"objects": names, "changed": changed_share(before, after), "module": blender_animator.__name__}


def raise_in_a_draw_handler(ui):
    bpy.types.SpaceView3D.draw_handler_add(lambda: 1 / 0, (), "WINDOW", "POST_PIXEL")
    yield from ui.screenshot()
