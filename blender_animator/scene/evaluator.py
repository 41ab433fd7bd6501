"""Evaluates a rig in any action and frame, after which Blender is as it was."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Depsgraph, FCurve, Object, Scene

from ..model.errors import AnimatorError
from .columns import column
from .versions import assign_action, assignment_of, fcurves_of, playing_fcurves

REST_CHANNELS = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_PLAY_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}


class RigEvaluator:
    """Evaluates the rig and what it depends on. Made by `evaluator_for`."""

    def __init__(self, rig: Object, scene: Scene, values: "_KeyedValues") -> None:
        self.rig = rig
        self._scene = scene
        self._values = values
        self._layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]

    def show(self, objects: Iterable[Object]) -> None:
        """Evaluate these too from now on."""
        if self._scene != bpy.context.scene:
            shown = self._scene.collection.objects
            for obj in set(objects) - set(shown):
                shown.link(obj)

    def play(self, action: Action | None) -> None:
        """Play the action alone. Unkeyed bones are at rest, and all else is as the user left it."""
        self._values.restore()
        if action:
            self._values.save(fcurves_of(action, self.rig))
        assign_action(self.rig, action)
        self.rig.data.pose_position = "POSE"  # type: ignore[union-attr]
        bones = self.rig.pose.bones
        for channel, rest in REST_CHANNELS.items():
            bones.foreach_set(channel, np.tile(np.array(rest, np.float32), len(bones)))
        self.rig.update_tag()

    def rest(self, action: Action | None, frame: float) -> Depsgraph:
        """The rest position, with the armature object where `action` has it at `frame`."""
        self.play(None)
        curves = [curve for curve in fcurves_of(action, self.rig) if _moves_object(curve)] if action else []
        self._values.save(curves)
        for curve in curves:
            getattr(self.rig, curve.data_path)[curve.array_index] = curve.evaluate(frame)
        self.rig.data.pose_position = "REST"  # type: ignore[union-attr]
        return self.at(frame)

    def at(self, frame: float) -> Depsgraph:
        whole, part = divmod(frame, 1)
        self._scene.frame_set(int(whole), subframe=part)
        return self._layer.depsgraph


def _moves_object(curve: FCurve) -> bool:
    rest = REST_CHANNELS.get(curve.data_path.removeprefix("delta_"), ())
    return curve.array_index < len(rest) and not (curve.mute or curve.is_empty)


class _KeyedValues:
    """The user's values of properties that actions overwrite, apart from the bones' transforms."""

    def __init__(self, rig: Object) -> None:
        self._rig = rig
        self._values: dict[str, Any] = {}

    def save(self, curves: Iterable[FCurve]) -> None:
        for path in {curve.data_path for curve in curves} - self._values.keys():
            owner, _, name = path.rpartition(".")
            if not (name in REST_CHANNELS and owner.startswith("pose.bones[") and owner.count("[") == 1):
                self._values[path] = self._get(path)

    def restore(self) -> None:
        for path, value in self._values.items():
            if value is None or value == self._get(path):
                continue
            split = path.rfind('["') if path.endswith('"]') else path.rfind(".")
            owner = self._rig.path_resolve(path[:split]) if split > 0 else self._rig
            if path.endswith('"]'):
                owner[bpy.utils.unescape_identifier(path[split + 2 : -2])] = value
            else:
                setattr(owner, path[split + 1 :], value)

    def _get(self, path: str) -> Any:
        try:
            value = self._rig.path_resolve(path)
        except ValueError:  # the curve of something that has since been deleted
            return None
        if isinstance(value, int | float | str):
            return value
        return tuple(value) if hasattr(value, "__len__") and not isinstance(value, bpy.types.bpy_struct) else None


@contextmanager
def evaluator_for(rig: Object) -> Iterator[RigEvaluator]:
    with ExitStack() as undo:
        undo.enter_context(edits_applied())
        bpy.context.view_layer.update()  # a new Stretch To, for one, learns its rest length only now
        values = _KeyedValues(rig)
        values.save(playing_fcurves(rig.animation_data))
        # Undone in reverse: Blender evaluates the user's action again, then the user's unkeyed changes go on top.
        undo.callback(bpy.context.view_layer.update)
        undo.callback(rig.update_tag)
        undo.callback(values.restore)
        for channel, rest in REST_CHANNELS.items():
            undo.callback(rig.pose.bones.foreach_set, channel, column(rig.pose.bones, channel, len(rest)).ravel())
        undo.callback(bpy.context.view_layer.update)
        evaluator = RigEvaluator(rig, _scene_for(undo), values)
        _take_over_animation(rig, undo)
        undo.callback(setattr, rig.data, "pose_position", rig.data.pose_position)  # type: ignore[union-attr]
        _change(rig, "hide_viewport", False, undo)
        evaluator.show([rig])
        yield evaluator


@contextmanager
def edits_applied() -> Iterator[None]:
    """Leave Edit or Sculpt mode for a while, because their changes reach the data only then."""
    active = bpy.context.view_layer.objects.active
    mode = active.mode if active else "OBJECT"
    if mode not in ("EDIT", "SCULPT"):
        yield
        return
    if not bpy.ops.object.mode_set.poll():  # type: ignore[call-arg]
        raise AnimatorError(f"'{active.name}' is hidden while it is being edited. Show it and go to Object Mode.")
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        bpy.ops.object.mode_set(mode=mode)


def _change(owner: Any, name: str, value: Any, undo: ExitStack) -> None:
    if getattr(owner, name) != value:
        undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def _take_over_animation(rig: Object, undo: ExitStack) -> None:
    data = rig.animation_data
    if data is None:
        data = rig.animation_data_create()
        undo.callback(rig.animation_data_clear)
    _change(data, "use_tweak_mode", False, undo)
    for name, value in reversed(assignment_of(data)):
        undo.callback(setattr, data, name, value)
    for name, value in _PLAY_ALONE.items():
        _change(data, name, value, undo)


def _scene_for(undo: ExitStack) -> Scene:
    """A scene of our own skips everything that the rig doesn't need, and leaves the user's frame and objects alone."""
    own = bpy.context.scene
    if _depends_on_scene(own):
        undo.callback(own.frame_set, own.frame_current, subframe=own.frame_subframe)
        _change(own.render, "frame_map_old", own.render.frame_map_new, undo)
        return own
    scene = bpy.data.scenes.new(".Blender Animator")
    undo.callback(bpy.data.scenes.remove, scene)
    for name in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
        setattr(scene.render, name, getattr(own.render, name))
    return scene


def _depends_on_scene(scene: Scene) -> bool:
    """Whether simulations, drivers or scripts may read the scene itself."""
    if scene.rigidbody_world or any(not _is_ours(handler) for handler in bpy.app.handlers.frame_change_pre):
        return True
    owners: Iterable[Any] = chain(bpy.data.objects, bpy.data.armatures, bpy.data.shape_keys, bpy.data.node_groups)
    drivers = (curve.driver for owner in owners if owner.animation_data for curve in owner.animation_data.drivers)
    return any(
        (driver.type == "SCRIPTED" and not driver.is_simple_expression)
        or any(each.type == "CONTEXT_PROP" or isinstance(each.targets[0].id, Scene) for each in driver.variables)
        for driver in drivers
    )


def _is_ours(handler: object) -> bool:
    return getattr(handler, "__module__", "").startswith(__package__.rpartition(".")[0])
