"""Showing the selected state or transition on the character, without setting parameters."""

import bpy

from ...editor.canvas import Canvas, edited_root, edited_tree
from ...editor.docks.dock import Scrub
from ...editor.gestures import dock_of
from ...editor.live import layer_id, live_of, rig_of
from ...editor.words import is_timed
from ...nodes.lookup import STATE, version_refusal
from ...nodes.selection import active_node, active_transition
from ...preview import playback as previews
from ...preview.audition import Cue
from ...scene.translations import pgettext_tip
from ..reporting import Outcome, run_job


def _selected(context: bpy.types.Context) -> Cue | None:
    tree = edited_tree(context)
    if pair := active_transition(tree):
        return Cue(layer_id(tree), transition=pair[1].uid) if is_timed(pair[0]) else None
    return Cue(layer_id(tree), state.uid) if (state := active_node(tree, (STATE,))) else None


class _Auditions(bpy.types.Operator):
    """It changes nothing that is saved, so it also works in a linked graph."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select a state or a transition"))
        return bool(edited_tree(context) and not version_refusal(edited_root(context)) and _selected(context))

    def show(self, context: bpy.types.Context, cue: Cue, position: float | None) -> Outcome:
        if not (rig := rig_of(edited_root(context))):
            self.report({"WARNING"}, "No character plays this graph yet.")
            return {"CANCELLED"}
        return run_job(self, lambda report: previews.audition(rig, cue, position, report))


class BLENDER_ANIMATOR_OT_audition(_Auditions):
    """Play the selected state, or the selected transition, over and over on the character. Again pauses it"""

    bl_idname = "blender_animator.audition"
    bl_label = "Play Selected"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        dock = None if bpy.app.background else dock_of(Canvas(context.area))
        cue, live = dock.cue if dock else _selected(context), live_of(edited_root(context), edited_tree(context))
        return self.show(context, cue, live.position_in(cue) if live and live.is_playing else None)


class BLENDER_ANIMATOR_OT_scrub(_Auditions):
    """Pose the character as it is at this point of the timeline or the blend tree"""

    bl_idname = "blender_animator.scrub"
    bl_label = "Scrub"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        canvas = Canvas(context.area)
        scrub = dock.grip(canvas.mouse(event)) if (dock := dock_of(canvas)) else None
        if not isinstance(scrub, Scrub) or "CANCELLED" in self.show(context, *scrub.at(canvas.mouse(event))):
            return {"CANCELLED"}
        self._scrub = scrub
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type in ("LEFTMOUSE", "RIGHTMOUSE", "ESC", "WINDOW_DEACTIVATE") or not edited_tree(context):
            return {"FINISHED"}
        if event.type == "MOUSEMOVE" and "CANCELLED" in self.show(
            context, *self._scrub.at(Canvas(context.area).mouse(event))
        ):
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}


CLASSES = (BLENDER_ANIMATOR_OT_audition, BLENDER_ANIMATOR_OT_scrub)
