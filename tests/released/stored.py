"""Reads what a .blend holds for the add-on, going by a release's own list of saved properties."""

from collections import defaultdict

import numpy as np

# Blender declares these, so no list of ours has them, but they hold the user's data too.
_BUILT_IN = {"AnimatorParameterUse": ("name",), "BlenderAnimatorState": ("label", "location")}


def saved_lines(promises):
    """(type, property, the line's other words) for each `saved` line."""
    rows = (line.split() for line in promises.read_text(encoding="utf-8").splitlines())
    return [(*row[1].split("."), row[2:]) for row in rows if row[0] == "saved"]


def stored_values(bpy, promises):
    """Plain data, in which each group of properties names its type under "type"."""
    names = defaultdict(dict)
    for kind, name, _ in saved_lines(promises):
        names[kind][name] = None

    def group(owner):
        kind = owner.bl_rna.identifier
        return {"type": kind} | {name: value(getattr(owner, name)) for name in (*_BUILT_IN.get(kind, ()), *names[kind])}

    def value(it):
        if isinstance(it, bpy.types.ID):
            return it.name
        if isinstance(it, bpy.types.PropertyGroup):
            return group(it)
        if isinstance(it, float):
            return float(str(np.float32(it)))  # as short as it can be, and still exact
        return it if it is None or isinstance(it, int | str) else [value(each) for each in it]

    def tree(it):
        return group(it) | {"nodes": {node.name: group(node) for node in it.nodes}}

    return {
        "scenes": {it.name: group(it) for it in bpy.data.scenes},
        "objects": {it.name: group(it) for it in bpy.data.objects},
        "graphs": {it.name: tree(it) for it in bpy.data.node_groups},
    }
