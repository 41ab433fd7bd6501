"""Turning the installed extension off and on while it is in use."""

import bpy

from tests.support.addon_audit import everything_registered, without_tooltip
from tests.support.window_screen import changed_share
from tests.support.window_ui import EXTENSION


def disable_while_previewing(ui):
    def switch(operator):
        operator(module=EXTENSION)
        yield from ui.wait(0.3)
        return everything_registered()

    view = ui.area()
    seen = {"no tooltip": without_tooltip(), "off": (yield from switch(bpy.ops.preferences.addon_disable))}
    seen["on"] = yield from switch(bpy.ops.preferences.addon_enable)
    with ui.context(view):
        bpy.ops.blender_animator.add_sample()
        bpy.ops.view3d.zoom(delta=-1)
    still = yield from ui.screenshot("still", ui.region(view))
    with ui.context(view):
        bpy.ops.blender_animator.preview()
    seen["previewing"] = changed_share(still, (yield from ui.screenshot("previewing", ui.region(view))))
    seen["off again"] = yield from switch(bpy.ops.preferences.addon_disable)
    seen["left on screen"] = changed_share(still, (yield from ui.screenshot("disabled", ui.region(view))))
    seen["on again"] = yield from switch(bpy.ops.preferences.addon_enable)
    with ui.context(view):
        seen["previews again"] = bpy.ops.blender_animator.preview() == {"FINISHED"}
    yield from ui.settle()
    return seen
