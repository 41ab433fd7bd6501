"""The editor's mouse and keys. Their operators poll for an Animator tree, so other node editors never notice."""

import bpy

_added: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def add_keys() -> None:
    config = bpy.context.window_manager.keyconfigs.addon
    if config is None:  # without a window
        return
    keymap = config.keymaps.new("Node Editor", space_type="NODE_EDITOR")
    new = keymap.keymap_items.new
    items = (
        new("blender_animator.click_canvas", "LEFTMOUSE", "PRESS", any=True),
        new("blender_animator.delete_transitions", "X", "PRESS"),
        new("blender_animator.delete_transitions", "DEL", "PRESS"),
    )
    _added.extend((keymap, item) for item in items)


def remove_keys() -> None:
    while _added:
        keymap, item = _added.pop()
        keymap.keymap_items.remove(item)
