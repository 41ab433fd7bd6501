"""The installed extension in Korean."""

import bpy
from editor_hands import TREE

from blender_animator.editor.opening import frame_soon
from blender_animator.nodes.edits import select_transition
from blender_animator.nodes.lookup import graph_of, states_of
from tests.support.window_ui import EXTENSION


def in_korean(ui):
    translations = bpy.app.translations
    if "ko_KR" not in translations.locales:
        return None
    bpy.context.preferences.view.language = "ko_KR"

    def words():
        return [translations.pgettext_iface("Root Motion"), translations.pgettext_iface("Open Animator", "Operator")]

    seen, view = {"enabled": words()}, ui.area()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with ui.context(view):
        try:
            bpy.ops.blender_animator.pause_preview()
        except RuntimeError as refusal:
            seen["disabled button"] = str(refusal)
        bpy.ops.blender_animator.add_sample()
        bpy.ops.blender_animator.preview()
        bpy.ops.blender_animator.pause_preview()
        graph = graph_of(bpy.context.active_object)
    yield from ui.move(*ui.centre(view))
    yield from ui.key("SPACE", ctrl=True)
    yield from ui.show_sidebar(ui.area())
    yield from ui.screenshot("sidebar")

    ui.area().ui_type = TREE
    yield from ui.settle()
    yield from ui.show_sidebar(ui.area(TREE))
    graph.target = "CLASSIC"
    select_transition(graph, next(it.uid for state in states_of(graph) for it in state.transitions if it.conditions))
    frame_soon(ui.area(TREE), sidebar=True)
    yield from ui.wait(0.5)
    yield from ui.screenshot("editor")

    bpy.ops.preferences.addon_disable(module=EXTENSION)
    return {**seen, "disabled": words()}
