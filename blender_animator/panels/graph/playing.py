"""The editor's panels for a running preview: its parameters, what its transitions wait for, and where it has been."""

from bpy.types import Context

from ...editor.canvas import edited_root, edited_tree
from ...editor.live import Live, live_of, rig_of
from ...editor.words import reasons
from ...model.graph import origin
from ...preview.playback import playback_of
from ...scene.translations import pgettext_iface
from ..keys import BLENDER_ANIMATOR_PT_graph_keys, draw_play_with_keys
from ..parameters import draw_live_parameters
from ..widgets import button, hint, with_arguments, wrapped
from .base import EditorPanel

_VISITS_SHOWN = 8


def _live(context: Context) -> Live | None:
    """Unless a state or a transition is shown by itself."""
    live = live_of(edited_root(context), edited_tree(context))
    return None if live is None or live.audition else live


class BLENDER_ANIMATOR_PT_graph_preview(EditorPanel):
    bl_label = "Preview"
    bl_order = 2

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Not during an audition, which would push the selection's settings out of view."""
        playback = playback_of(rig_of(edited_root(context))) if super().poll(context) else None
        return playback is not None and not playback.audition

    def draw(self, context: Context) -> None:
        rig = rig_of(edited_root(context))
        if problem := playback_of(rig).problem:
            hint(self.layout, context, problem)
        draw_live_parameters(self.layout, rig)
        column = self.layout.column(align=True)
        draw_play_with_keys(column, rig)
        button(column, "record_action", "REC", None)


class _Playing(EditorPanel):
    """Below the settings, since its height changes as the graph plays."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and _live(context) is not None


class BLENDER_ANIMATOR_PT_graph_waiting(_Playing):
    bl_label = "Waiting For"
    bl_order = 15

    def draw(self, context: Context) -> None:
        live, layout = _live(context), self.layout
        if not (waits := live.exits.waits(live.status, live.values)):
            hint(layout, context, pgettext_iface("No transition leaves the playing state."))
        column = layout.column(align=True)
        column.scale_y = 0.85
        for wait in waits:
            target = live.exits.states[wait.transition.target].name
            text = f"{target}: {reasons(wait, live.exits, live.values, live.progress)}"
            for place, line in enumerate(wrapped(context, text, 90)):
                row = column.row()
                row.alignment = "LEFT"
                call = row.operator(
                    "blender_animator.show_transition",
                    text=line,
                    icon="BLANK1" if place else "FORWARD",
                    emboss=False,
                    translate=False,
                )
                with_arguments(call, uid=origin(wait.transition.id))


class BLENDER_ANIMATOR_PT_graph_history(_Playing):
    bl_label = "History"
    bl_order = 16

    def draw(self, context: Context) -> None:
        live, column = _live(context), self.layout.column(align=True)
        column.scale_y, left = 0.85, live.time
        for visit in live.visits[:_VISITS_SHOWN]:
            split = column.split(factor=0.72)
            split.label(text=visit.name, translate=False)
            cell = split.row()
            cell.alignment, cell.active = "RIGHT", False
            cell.label(text=f"{left - visit.time:.2f} s", translate=False)
            left = visit.time


CLASSES = (
    BLENDER_ANIMATOR_PT_graph_preview,
    BLENDER_ANIMATOR_PT_graph_keys,
    BLENDER_ANIMATOR_PT_graph_waiting,
    BLENDER_ANIMATOR_PT_graph_history,
)
