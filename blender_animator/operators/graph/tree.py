"""Operators for a graph as a whole: opening it, making it, mending it and recording it."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty

from ...editor.canvas import edited_root, edited_tree
from ...editor.live import problems_in, rig_for, rig_of
from ...editor.opening import frame_soon, open_editor, show_layer, show_tree
from ...model.errors import Report
from ...nodes.edits import select_node, select_transition
from ...nodes.from_actions import add_states, graph_for, unused_actions
from ...nodes.lookup import graph_of, is_writable, state_by_id, transition_by_id
from ...nodes.problems import mend
from ...nodes.tidy import tidy
from ...offline.graph.problem import Problem
from ...pipeline.record import record_action
from ...preview.playback import playback_of
from ...scene.properties.export import settings_of
from ...scene.properties.rigs import find_rig
from ...scene.translations import OUR_SENSE, pgettext_tip, problem_text
from ..reporting import Outcome, run_job
from .base import GraphOperator, redrawn


class _RigOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        rig = find_rig(context)
        if rig is None:
            cls.poll_message_set(pgettext_tip("Select an armature first"))
        elif not rig.is_editable and not graph_of(rig):
            cls.poll_message_set(
                pgettext_tip("This rig is linked from another file. Make a library override of it first")
            )
        else:
            return True
        return False


class BLENDER_ANIMATOR_OT_open_editor(_RigOperator):
    """Show the character's graph in the Animator editor. A character without one gets a new graph"""

    bl_idname = "blender_animator.open_editor"
    bl_label = "Open Animator"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        def job(_report: Report) -> None:
            tree = graph_for(find_rig(context))
            if not bpy.app.background:
                open_editor(context, tree)

        return run_job(self, job)


class BLENDER_ANIMATOR_OT_graph_from_actions(_RigOperator):
    """Give the character a state for each of its actions that has none yet"""

    bl_idname = "blender_animator.graph_from_actions"
    bl_label = "Graph from Actions"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        rig = find_rig(context)
        is_new, root = graph_of(rig) is None, graph_for(rig, small=False)
        if not is_writable(root):
            self.report({"ERROR"}, f"The graph '{root.name}' is linked, or from a later version, and can't be changed")
            return {"CANCELLED"}
        tidy(root)
        if actions := unused_actions(root, rig):
            add_states(edited_tree(context) if edited_root(context) == root else root, actions)
        elif not is_new:
            self.report({"INFO"}, "Every action already has a state")
        if isinstance(context.space_data, bpy.types.SpaceNodeEditor) and not bpy.app.background:
            if edited_root(context) == root:
                frame_soon(context.area)
            else:
                open_editor(context, root)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_use_graph(bpy.types.Operator):
    """Make the shown graph the one that the active character plays and exports"""

    bl_idname = "blender_animator.use_graph"
    bl_label = "Use This Graph"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature of this file, and open a graph"))
        rig = find_rig(context)
        return bool(rig and rig.is_editable and edited_root(context))

    def execute(self, context: bpy.types.Context) -> Outcome:
        tidy(edited_root(context))
        settings_of(find_rig(context)).graph = edited_root(context)
        return redrawn(context)


def _problem(context: bpy.types.Context, index: int, message: str) -> Problem | None:
    """The graph may have changed since the list was drawn, so the message has the last word."""
    root = edited_root(context)
    problems = problems_in(root) if root else []
    return next((it for it in (*problems[index : index + 1], *problems) if it.message == message), None)


class BLENDER_ANIMATOR_OT_show_problem(bpy.types.Operator):
    """Go to the node or the arrow that this is about"""

    bl_idname = "blender_animator.show_problem"
    bl_label = "Show Problem"
    bl_options = {"INTERNAL"}

    index: IntProperty(description="Its place in the list")
    message: StringProperty(description="What it says")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return problem_text(properties.message).removesuffix(".")

    def execute(self, context: bpy.types.Context) -> Outcome:
        root, problem = edited_root(context), _problem(context, self.index, self.message)
        if problem is None:
            return {"CANCELLED"}
        place = next((place for place, layer in enumerate(root.layers) if layer.uid == problem.layer), None)
        tree: Any = edited_tree(context) if place is None else show_layer(context.space_data, root, place)
        nodes: list[Any] = []
        pair: Any = transition_by_id(tree, problem.transition)
        if pair:
            show_tree(context.space_data, tree := pair[0].id_data)
            select_transition(tree, problem.transition)
            nodes = [pair[0], state_by_id(tree, pair[1].target)]
        elif state := state_by_id(tree, problem.state):
            show_tree(context.space_data, tree := state.id_data)
            select_node(tree, state)
            nodes = [state]
        frame_soon(context.area, [node.name for node in nodes if node and node.id_data == tree] or None)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_fix_problem(GraphOperator):
    """Change the graph so that this problem goes away"""

    bl_idname = "blender_animator.fix_problem"
    bl_label = "Fix Problem"

    index: IntProperty(description="Its place in the list")
    message: StringProperty(description="What it says")

    def execute(self, context: bpy.types.Context) -> Outcome:
        root, problem = edited_root(context), _problem(context, self.index, self.message)
        if problem is None or problem.fix is None:
            return {"CANCELLED"}
        mend(root, rig_of(root), problem)
        return redrawn(context)


class BLENDER_ANIMATOR_OT_record_action(bpy.types.Operator):
    """Turn what the preview has played into ordinary keyframes, so that it can be rendered"""

    bl_idname = "blender_animator.record_action"
    bl_label = "Record to Action"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", description="The new action's name", default="Recording")
    seconds: FloatProperty(
        name="Longest",
        translation_context=OUR_SENSE,
        description="Of a longer run, only this much of the end is kept",
        default=60,
        min=0.1,
        subtype="TIME_ABSOLUTE",
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set(pgettext_tip("Press Preview and let it play first"))
        return playback_of(rig_for(context)) is not None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        playback_of(rig_for(context)).playing = False  # the run ends at the click, not after the typing
        return context.window_manager.invoke_props_dialog(self, confirm_text="Record")

    def execute(self, context: bpy.types.Context) -> Outcome:
        name = self.name.strip() or "Recording"
        return run_job(self, lambda report: record_action(rig_for(context), name, self.seconds, report))


CLASSES = (
    BLENDER_ANIMATOR_OT_open_editor,
    BLENDER_ANIMATOR_OT_graph_from_actions,
    BLENDER_ANIMATOR_OT_use_graph,
    BLENDER_ANIMATOR_OT_show_problem,
    BLENDER_ANIMATOR_OT_fix_problem,
    BLENDER_ANIMATOR_OT_record_action,
)
