"""Custom properties in which an import keeps what Blender's own data can't hold, for the export to read."""

# On the armature data: the version of all these marks.
VERSION_KEY, VERSION = "animator_version", 1

# On a bone that came from a .mesh: its place in that file. Such bones are always exported, in this order.
FILE_ORDER = "animator_order"

# On a bone: 16 floats, row by row. The engine's bone is Blender's bone matrix times this, at rest and posed.
BIND_OFFSET = "animator_bind_offset"

# On a bone: its name in engine files, where Blender can't hold that name.
# On an action or a material: the same.
ENGINE_NAME = "animator_name"

# On a bone that only lets Blender show a sheared pose. It is never exported.
HELPER = "animator_helper"

# On an action: the clip's frames a second. Its keys sit at the scene's rate, so it lasts as long as the clip did.
RATE = "animator_rate"
