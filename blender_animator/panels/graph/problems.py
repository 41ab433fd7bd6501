"""The problems list, in the sidebar and under the header's count."""

import re
from collections import defaultdict
from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...editor import surveys
from ...editor.canvas import edited_root, edited_tree
from ...offline.graph.problem import Problem, Severity
from ...scene.translations import pgettext_iface, problem_text
from ..widgets import button, hint, with_arguments, wrapped
from .base import EditorPanel

_ICONS: dict[Severity, Any] = {Severity.ERROR: "CANCEL", Severity.WARNING: "ERROR", Severity.NOTE: "INFO"}
_MOST_ALIKE = 4  # or a fresh graph's unreachable states would bury everything else


def _problems(context: Context) -> list[Problem] | None:
    return surveys.surveyed(surveys.problems, edited_root(context))


def draw_problem_count(layout: UILayout, context: Context) -> None:
    problems = [problem for problem in _problems(context) or () if problem.severity is not Severity.NOTE]
    icon: Any = _ICONS[problems[0].severity] if problems else "CHECKMARK"  # the gravest comes first
    layout.popover("BLENDER_ANIMATOR_PT_problems_popover", text=str(len(problems)), icon=icon)


def _draw_list(panel: bpy.types.Panel, context: Context) -> None:
    alike, problems = defaultdict(list), _problems(context)
    for index, problem in enumerate(problems or ()):
        alike[re.sub(r"(?<!\w)'.*?'(?!\w)", "", problem.message)].append((index, problem))
    if problems == []:
        panel.layout.label(text="No problems", icon="CHECKMARK")
    for entries in alike.values():
        for index, problem in entries[:_MOST_ALIKE]:
            _draw_problem(panel.layout.box().column(), context, index, problem)
        if len(entries) > _MOST_ALIKE:
            hint(panel.layout, context, pgettext_iface("And {} more like this.").format(len(entries) - _MOST_ALIKE))


def _draw_problem(layout: UILayout, context: Context, index: int, problem: Problem) -> None:
    lines = layout.column(align=True)
    lines.scale_y = 0.8
    for place, line in enumerate(wrapped(context, problem_text(problem.message), 104)):
        row = lines.row()
        row.alignment = "LEFT"
        icon: Any = "BLANK1" if place else _ICONS[problem.severity]
        call = row.operator("blender_animator.show_problem", text=line, icon=icon, emboss=False, translate=False)
        with_arguments(call, index=index, message=problem.message)
    if problem.fix:
        button(layout, "fix_problem", "MODIFIER", problem_text(problem.fix.label), index=index, message=problem.message)


class BLENDER_ANIMATOR_PT_graph_problems(EditorPanel):
    bl_label = "Problems"
    bl_order = 50

    @classmethod
    def poll(cls, context: Context) -> bool:
        return edited_tree(context) is not None  # also for a later version's graph, to show the refusal

    draw = _draw_list


class BLENDER_ANIMATOR_PT_problems_popover(bpy.types.Panel):
    bl_label = "Problems"
    bl_description = "What is wrong with the graph. Click an entry to go there"
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "HEADER"
    bl_ui_units_x = 13

    draw = _draw_list


CLASSES = (BLENDER_ANIMATOR_PT_graph_problems, BLENDER_ANIMATOR_PT_problems_popover)
