"""Mouse work on the canvas: picking arrows, dragging out transitions, and dragging on the dock."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, StringProperty

from ...editor import gestures
from ...editor.canvas import Canvas, Point, edited_tree
from ...editor.docks.dock import Grip, Scrub
from ...nodes.edits import connect, remove_transitions, select_node, select_transition
from ...nodes.lookup import ANY, ENTRY, EXIT_NODE, SOURCES, TARGETS, is_writable
from ...nodes.selection import active_node, selected_transitions
from ...nodes.tidy import follow_labels, tidy
from ...scene.translations import pgettext_iface, pgettext_tip
from ..reporting import Outcome
from .base import GraphOperator, redrawn

_ESCAPES = ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE")
_NAVIGATION = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM")
_ops: Any = bpy.ops


class BLENDER_ANIMATOR_OT_click_canvas(bpy.types.Operator):
    """Select the arrow under the mouse, or start to drag. Any other click is left to Blender"""

    bl_idname = "blender_animator.click_canvas"
    bl_label = "Select Transition"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Open a graph in the Animator editor first"))
        return edited_tree(context) is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        tidy(edited_tree(context))
        follow_labels(edited_tree(context))
        canvas = Canvas(context.area)
        mouse, writable = canvas.mouse(event), is_writable(canvas.tree)
        if event.alt:  # stands in for the middle button on some mice
            return {"PASS_THROUGH"}
        if event.type == "RIGHTMOUSE":
            _select_for_menu(canvas, mouse)
            redrawn(context)
            return {"PASS_THROUGH"}
        if (dock := gestures.dock_of(canvas)) and dock.covers(mouse):
            if dock.is_on_play_button(mouse):
                _ops.blender_animator.audition()
            elif isinstance(dock.grip(mouse), Scrub):
                _ops.blender_animator.scrub("INVOKE_DEFAULT")
            elif writable:
                _ops.blender_animator.drag_on_dock("INVOKE_DEFAULT", True)
            return {"CANCELLED"}
        source = canvas.socket_at(mouse) or (event.ctrl and not event.shift and canvas.node_at(mouse))
        if source and source.outputs and writable:
            _ops.blender_animator.make_transition("INVOKE_DEFAULT", True, source=source.name, held=True)
            return {"CANCELLED"}
        if arrow := canvas.arrow_at(mouse):
            if arrow.transition is None:
                select_node(canvas.tree, arrow.source)
            elif event.shift and arrow.transition.select:
                arrow.transition.select = False
            else:
                select_transition(canvas.tree, arrow.transition.uid, extend=event.shift)
            return redrawn(context)
        if any(arrow.transition and arrow.transition.select for arrow in canvas.arrows) and not event.shift:
            select_transition(canvas.tree, "")
            redrawn(context)
        return {"PASS_THROUGH"}


def _select_for_menu(canvas: Canvas, mouse: Point) -> None:
    """Blender's context menu is about the selection, wherever the mouse is."""
    node, arrow = canvas.node_at(mouse), canvas.arrow_at(mouse)
    if node and not node.select:
        select_node(canvas.tree, node)
    elif arrow and arrow.transition and not arrow.transition.select:
        select_transition(canvas.tree, arrow.transition.uid)


class _Gesture(GraphOperator):
    """Follows the mouse in one editor until it is finished or cancelled."""

    def begin(self, context: bpy.types.Context, canvas: Canvas, hint: str) -> Outcome:
        self._region = canvas.region.as_pointer()
        context.workspace.status_text_set(hint)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        gestures.let_go(self._region)
        if context.workspace:
            context.workspace.status_text_set(None)
        redrawn(context)


class BLENDER_ANIMATOR_OT_make_transition(_Gesture):
    """Draw a transition from the selected node to the state that you click next"""

    bl_idname = "blender_animator.make_transition"
    bl_label = "Make Transition"

    source: StringProperty(description="The node to start from; the active one if empty", options={"SKIP_SAVE"})
    held: BoolProperty(description="The mouse button is down, and letting go ends it", options={"SKIP_SAVE"})
    branch: BoolProperty(description="From a machine's Entry: a transition with conditions", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        source = canvas.tree.nodes.get(self.source) or active_node(canvas.tree, SOURCES)
        if source is None:
            self.report({"ERROR"}, "Select the state that the transition should leave")
            return {"CANCELLED"}
        self.source, self._pressed = source.name, canvas.mouse(event)
        self._travelled = not self.held
        hint = pgettext_iface("Drop it on a state, or on empty space for a new state. Esc cancels")
        return self.begin(context, canvas, hint)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type in _NAVIGATION:
            return {"PASS_THROUGH"}
        if event.type in _ESCAPES or not edited_tree(context):
            self.cancel(context)
            return {"CANCELLED"}
        canvas = Canvas(context.area)
        mouse = canvas.mouse(event)
        self._travelled |= bool(np.hypot(*np.subtract(mouse, self._pressed)) > 14 * canvas.scale)
        gestures.Gestures.current().pulls[self._region] = gestures.Pull(self.source, mouse)
        canvas.region.tag_redraw()
        if (event.type, event.value) != ("LEFTMOUSE", "RELEASE" if self.held else "PRESS"):
            return {"RUNNING_MODAL"}
        if not self._travelled:  # a click on the dot: the next click ends it
            self.held, self._travelled = False, True
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self._drop(canvas, mouse)

    def _drop(self, canvas: Canvas, mouse: Point) -> Outcome:
        target, (left, bottom, right, top) = canvas.node_at(mouse, margin=8), canvas.free
        source = canvas.tree.nodes[self.source]
        if (
            target
            and target.bl_idname in TARGETS
            and (target.bl_idname != EXIT_NODE or source.bl_idname not in (ANY, ENTRY))
        ):
            connect(source, target, branch=self.branch)
            return {"FINISHED"}
        if target:
            self.report({"WARNING"}, "A transition must end on a state")
        elif left < mouse[0] < right and bottom < mouse[1] < top:
            corner = canvas.to_canvas(mouse) + np.array([0, 35])
            _ops.blender_animator.add_next_state("INVOKE_DEFAULT", True, source=self.source, corner=corner.tolist())
        return {"CANCELLED"}


class BLENDER_ANIMATOR_OT_drag_on_dock(_Gesture):
    """Drag a cross-fade, a clip, an event or a blend tree's point"""

    bl_idname = "blender_animator.drag_on_dock"
    bl_label = "Drag on Timeline"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        dock = gestures.dock_of(canvas)
        grip = dock.grip(canvas.mouse(event)) if dock else None
        if not isinstance(grip, Grip):
            return {"CANCELLED"}
        self._grip, self._moved = grip, False
        gestures.hold(canvas, dock)
        return self.begin(context, canvas, pgettext_iface("Hold Shift for finer steps. Esc cancels"))

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type == "MOUSEMOVE":
            self._grip.move(Canvas(context.area).mouse(event), event.shift)
            self._moved = True
            redrawn(context)
        elif event.type in _ESCAPES:
            self._grip.restore()
            self.cancel(context)
            return {"CANCELLED"}
        elif (event.type, event.value) == ("LEFTMOUSE", "RELEASE"):
            self.cancel(context)
            if self._grip.release:
                self._grip.release(Canvas(context.area).mouse(event))
                return {"CANCELLED"}
            return {"FINISHED"} if self._moved else {"CANCELLED"}
        return {"RUNNING_MODAL"}


class BLENDER_ANIMATOR_OT_delete_transitions(GraphOperator):
    """Remove the selected transitions"""

    bl_idname = "blender_animator.delete_transitions"
    bl_label = "Delete Transition"

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str:
        return "" if selected_transitions(edited_tree(context)) else "Click an arrow first"

    def execute(self, context: bpy.types.Context) -> Outcome:
        remove_transitions(edited_tree(context), lambda transition: transition.select)
        select_transition(edited_tree(context), "")
        return redrawn(context)


CLASSES = (
    BLENDER_ANIMATOR_OT_click_canvas,
    BLENDER_ANIMATOR_OT_make_transition,
    BLENDER_ANIMATOR_OT_drag_on_dock,
    BLENDER_ANIMATOR_OT_delete_transitions,
)
