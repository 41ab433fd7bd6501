"""Changes Blender's state for a build, and takes a failed build back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import bpy

# What an import can create, ours or Blender's.
_KINDS = (
    *("objects", "armatures", "meshes", "curves", "cameras", "lights", "collections", "actions"),
    *("materials", "images", "textures", "node_groups"),
)


class Additions:
    """Finds the data that was created since this was."""

    def __init__(self) -> None:
        self._known = {item.session_uid for kind in _KINDS for item in getattr(bpy.data, kind)}

    def _new(self, *kinds: str) -> list:
        return [item for kind in kinds for item in getattr(bpy.data, kind) if item.session_uid not in self._known]

    def objects(self) -> list[bpy.types.Object]:
        return self._new("objects")

    def actions(self) -> list[bpy.types.Action]:
        return self._new("actions")

    def remove(self) -> None:
        bpy.data.batch_remove(self._new(*_KINDS))


class _View:
    """The selection, mode and timing that the user sees."""

    def __init__(self) -> None:
        layer, scene = bpy.context.view_layer, bpy.context.scene
        self._active = layer.objects.active
        self._mode = self._active.mode if self._active else "OBJECT"
        self._selected = list(layer.objects.selected)
        self._timing = scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, scene.frame_current

    def restore(self) -> None:
        scene = bpy.context.scene
        scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end, frame = self._timing
        if scene.frame_current != frame:
            scene.frame_set(frame)
        leave_mode()
        select_only(self._selected, self._active)
        if self._mode != "OBJECT":
            bpy.ops.object.mode_set(mode=self._mode)


@contextmanager
def all_or_nothing() -> Iterator[Additions]:
    """If the block fails, remove what it created and put back the selection, mode and timing."""
    view, additions = _View(), Additions()
    try:
        yield additions
    except BaseException:
        _take_back(view, additions)
        raise


@contextmanager
def scratch_work() -> Iterator[None]:
    """Whatever the block creates is removed afterwards, and the selection, mode and timing are put back."""
    view, additions = _View(), Additions()
    try:
        yield
    finally:
        _take_back(view, additions)


def _take_back(view: _View, additions: Additions) -> None:
    leave_mode()
    additions.remove()
    view.restore()


def data_of(rig: bpy.types.Object) -> bpy.types.Armature:
    return cast(bpy.types.Armature, rig.data)


@contextmanager
def editing_bones(rig: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """Edit mode on `rig` alone, even if it is hidden."""
    view, hidden = _View(), (rig.hide_get(), rig.hide_viewport)
    leave_mode()
    rig.hide_viewport = False
    rig.hide_set(False)
    select_only([rig], rig)
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield data_of(rig).edit_bones
    finally:
        view.restore()
        rig.hide_set(hidden[0])
        rig.hide_viewport = hidden[1]


def leave_mode() -> None:
    active = bpy.context.view_layer.objects.active
    if active and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def select_only(objects: list[bpy.types.Object], active: bpy.types.Object | None) -> None:
    layer = bpy.context.view_layer
    layer.update()
    for item in list(layer.objects.selected):
        item.select_set(False)
    for item in objects:
        item.select_set(True)
    layer.objects.active = active


def blender_name(name: str, otherwise: str) -> str:
    """Blender would cut a long name in the middle of a character, and then fail to read it."""
    return name.replace("\0", "").encode(errors="replace")[:63].decode(errors="ignore") or otherwise


def new_object(name: str, data: bpy.types.ID | None, parent: bpy.types.Object | None = None) -> bpy.types.Object:
    """An object in its parent's collections, or else in the active one."""
    made = bpy.data.objects.new(blender_name(name, "Node"), data)
    made.parent = parent
    layer = bpy.context.view_layer
    active = layer.active_layer_collection
    usable = active.visible_get() and not active.collection.library and not active.collection.override_library
    editable = [c for c in parent.users_collection if not c.library and not c.override_library] if parent else []
    for collection in editable or [active.collection if usable else bpy.context.scene.collection]:
        collection.objects.link(made)
    return made
