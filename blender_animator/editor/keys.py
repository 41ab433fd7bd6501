"""The editor's mouse and keys. Their operators poll for an Animator tree, so other node editors never notice."""

from contextlib import ExitStack
from typing import Any

import bpy

# The active tool sees a click before the editor does, and would deselect the state whose timeline was clicked.
_TOOLS = [f"Node Tool: {tool}" for tool in ("Tweak", "Select Box", "Select Lasso", "Select Circle")]
_BINDINGS: list[tuple[str, str, Any]] = [
    *((keymap, "click_canvas", "LEFTMOUSE") for keymap in ("Node Editor", *_TOOLS)),
    ("Node Editor", "click_canvas", "RIGHTMOUSE"),
    *(("Node Editor", "delete_transitions", key) for key in ("X", "DEL", "BACK_SPACE")),
]
_SHORTCUTS: list[tuple[str, dict[str, Any], dict[str, bool]]] = [
    ("edit_machine", {"type": "TAB"}, {}),
    ("edit_machine", {"type": "TAB", "ctrl": True}, {"leave": True}),
    ("edit_machine", {"type": "LEFTMOUSE", "value": "DOUBLE_CLICK"}, {"clicked": True}),
    ("group_states", {"type": "G", "ctrl": True}, {}),
    ("find_state", {"type": "F", "ctrl": True}, {}),
    ("ungroup_states", {"type": "G", "ctrl": True, "alt": True}, {}),
]


def add_keys(undo: ExitStack) -> None:
    config = bpy.context.window_manager.keyconfigs.addon
    for name, verb, key in _BINDINGS if config else ():
        keymap = config.keymaps.new(name, space_type="NODE_EDITOR")
        item = keymap.keymap_items.new(f"blender_animator.{verb}", key, "PRESS", any=key == "LEFTMOUSE")
        undo.callback(keymap.keymap_items.remove, item)
    for verb, event, arguments in _SHORTCUTS if config else ():
        keymap = config.keymaps.new("Node Editor", space_type="NODE_EDITOR")
        item = keymap.keymap_items.new(f"blender_animator.{verb}", **{"value": "PRESS", **event})
        undo.callback(keymap.keymap_items.remove, item)
        for name, value in arguments.items():
            setattr(item.properties, name, value)
