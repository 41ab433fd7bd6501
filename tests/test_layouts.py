"""Panels are drawn only in a window, and so on one Blender. This reads their calls against each Blender's own API."""

import ast
from pathlib import Path

import blender_animator

PACKAGE = Path(blender_animator.__file__).parent


def calls():
    for path in (*PACKAGE.glob("panels/**/*.py"), *PACKAGE.glob("operators/**/*.py"), PACKAGE / "nodes" / "states.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                yield f"{path.name}:{node.lineno}", getattr(node.func, "attr", getattr(node.func, "id", "")), node


def test_every_layout_argument_exists(blender):
    functions = blender.types.UILayout.bl_rna.functions
    used = [(where, name, it.arg) for where, name, call in calls() if name in functions for it in call.keywords]
    assert len(used) > 100
    assert [use for use in used if use[2] and use[2] not in functions[use[1]].parameters] == []


def test_every_icon_exists(blender):
    known = blender.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    icons = set()
    for where, name, call in calls():
        given = [it.value for it in call.keywords if it.arg == "icon"] + (call.args[2:3] if name == "button" else [])
        choices = [side for it in given for side in ((it.body, it.orelse) if isinstance(it, ast.IfExp) else (it,))]
        icons |= {(where, it.value) for it in choices if isinstance(it, ast.Constant)}
    assert len(icons) > 50
    assert [icon for icon in icons if icon[1] not in known] == []
