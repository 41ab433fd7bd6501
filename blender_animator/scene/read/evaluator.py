"""Evaluates a rig in any action and frame, after which Blender is as it was."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Depsgraph, FCurve, Key, Object, Scene

from ...model.errors import AnimatorError
from ..columns import column
from ..properties.cast import Cast, Roles
from ..properties.clip_sources import roles_of
from ..properties.hidden_model import drawn_or_hidden
from ..properties.relations import moves_object, reached
from ..properties.rigs import actions_of
from ..properties.visibility import is_drawable, visibility_curves
from ..versions import assign_channels, assignment_of, playing_fcurves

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

    def __init__(self, cast: Cast, scene: Scene, roles: dict[Action, Roles | None], actors: list["_Actor"]) -> None:
        self.rig, self.cast = cast.rig, cast
        parts = (part for each in roles.values() for part in (each or {}).items() if part[0] != cast.rig)
        # The objects that some clip moves through a slot of their own, and the data that one keys.
        self.driven = {owner for owner, bag in parts if not isinstance(owner, Object) or moves_object(bag.fcurves)}
        self.resting: list[tuple[Any, str, Any]] = []  # attributes to set before each clip plays, and their values
        self._scene, self._roles, self._actors = scene, roles, actors
        self._layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]

    def show(self, objects: Iterable[Object]) -> None:
        """Evaluate these too from now on."""
        if self._scene != bpy.context.scene:
            shown = self._scene.collection.objects
            # What a parent instances on its vertices or faces is looked for in the scene.
            wanted = reached(objects, lambda obj: obj.children if obj.instance_type in ("VERTS", "FACES") else ())
            for obj in set(wanted) - set(shown):
                shown.link(obj)

    def play(self, action: Action | None) -> None:
        """Play a clip alone. Unkeyed bones and shape keys are at rest, and what no clip keys is as the user left it."""
        roles = self._roles[action] if action else {}
        for actor in self._actors:
            actor.play(None if roles is None else roles.get(actor.owner))
            if roles is None:
                actor.resume()
        for owner, name, value in self.resting:
            if getattr(owner, name) != value:
                setattr(owner, name, value)
        self._set_position("POSE")

    def rest(self, action: Action | None, frame: float) -> Depsgraph:
        """The rest position, with the objects where `action` has them at `frame`."""
        self.play(None)
        roles = self._roles.get(action) or {}
        for actor in self._actors:
            if isinstance(actor.owner, Object) and (channels := roles.get(actor.owner)):
                actor.values.put(filter(_is_transform, channels.fcurves), frame)
        self._set_position("REST")
        return self.at(frame)

    def _set_position(self, position: str) -> None:
        for armature in self.cast.armatures:
            armature.data.pose_position = position  # type: ignore[union-attr]

    def at(self, frame: float) -> Depsgraph:
        whole, part = divmod(frame, 1)
        self._scene.frame_set(int(whole), subframe=part)
        return self._layer.depsgraph


def _is_transform(curve: FCurve) -> bool:
    rest = REST_CHANNELS.get(curve.data_path.removeprefix("delta_"), ())
    return curve.array_index < len(rest) and not (curve.mute or curve.is_empty)


class _Actor:
    """An object or its data, whose animation is ours for a while."""

    def __init__(self, owner: Any, keeps_values: bool) -> None:
        """Unless it `keeps_values`, what the user's animation keys rests as that begins, whatever the frame."""
        self.owner, self.values = owner, _KeyedValues(owner)
        data = owner.animation_data
        self._own_curves = playing_fcurves(data)
        self.values.save(self._own_curves)
        self._keeps_values = keeps_values
        self._bones = owner.pose.bones if getattr(owner, "pose", None) else ()
        self._own: list[tuple[str, Any]] = []

    def save_values(self, undo: ExitStack) -> None:
        undo.callback(self.owner.update_tag)
        undo.callback(self.values.restore)
        for channel, rest in REST_CHANNELS.items() if self._bones else ():
            undo.callback(self._bones.foreach_set, channel, column(self._bones, channel, len(rest)).ravel())  # type: ignore[union-attr]

    def take_over(self, undo: ExitStack) -> None:
        data = self.owner.animation_data
        if data is None:
            data = self.owner.animation_data_create()
            undo.callback(self.owner.animation_data_clear)
        change(data, "use_tweak_mode", False, undo)
        self._own = [*assignment_of(data), *((name, getattr(data, name)) for name in _PLAY_ALONE)]
        undo.callback(self.resume)

    def resume(self) -> None:
        """Play what the user had it play."""
        for name, value in self._own:
            setattr(self.owner.animation_data, name, value)

    def play(self, channels: Any | None) -> None:
        self.values.restore()
        if not self._keeps_values:
            self.values.put(self._own_curves, -np.inf)
        if channels:
            self.values.save(channels.fcurves)
        assign_channels(self.owner.animation_data, channels)
        for name, value in _PLAY_ALONE.items():
            setattr(self.owner.animation_data, name, value)
        for channel, rest in REST_CHANNELS.items() if self._bones else ():
            self._bones.foreach_set(channel, np.tile(np.array(rest, np.float32), len(self._bones)))  # type: ignore[union-attr]
        self.owner.update_tag()


class _KeyedValues:
    """The user's values of properties that actions overwrite, apart from the bones' transforms."""

    def __init__(self, owner: ID) -> None:
        self._owner = owner
        self._values: dict[str, Any] = {}

    def save(self, curves: Iterable[FCurve], bones_too: bool = False) -> None:
        for path in {curve.data_path for curve in curves} - self._values.keys():
            owner, _, name = path.rpartition(".")
            if bones_too or not (name in REST_CHANNELS and owner.startswith("pose.bones[") and owner.count("[") == 1):
                self._values[path] = self._get(path)

    def put(self, curves: Iterable[FCurve], frame: float) -> None:
        """Set what the curves key to their values at `frame`. At minus infinity, to their first keys."""
        curves = [curve for curve in curves if curve.keyframe_points and not curve.mute]
        self.save(curves)
        for curve in (curve for curve in curves if self._values.get(curve.data_path) is not None):
            old, new = self._get(curve.data_path), curve.evaluate(frame if frame > -np.inf else curve.range()[0])
            if isinstance(old, tuple):
                self._set(
                    curve.data_path, tuple(type(it)(new) if i == curve.array_index else it for i, it in enumerate(old))
                )
            elif not isinstance(old, str):
                self._set(curve.data_path, type(old)(new))

    def restore(self) -> None:
        for path, value in self._values.items():
            if value is not None:
                self._set(path, value)

    def _set(self, path: str, value: Any) -> None:
        if self._get(path) in (value, None):  # None: a bone that Edit mode has deleted
            return
        split = path.rfind('["') if path.endswith('"]') else path.rfind(".")
        owner = self._owner.path_resolve(path[:split]) if split > 0 else self._owner
        if path.endswith('"]'):
            owner[bpy.utils.unescape_identifier(path[split + 2 : -2])] = value
        else:
            setattr(owner, path[split + 1 :], value)

    def _get(self, path: str) -> Any:
        try:
            value = self._owner.path_resolve(path)
        except ValueError:  # the curve of something that has since been deleted
            return None
        if isinstance(value, int | float | str):
            return value
        return tuple(value) if hasattr(value, "__len__") and not isinstance(value, bpy.types.bpy_struct) else None


@contextmanager
def evaluator_for(rig: Object, hiding: bool = False) -> Iterator[RigEvaluator]:
    """Blender doesn't evaluate what is hidden, so clips hide nothing unless `hiding`."""
    with ExitStack() as undo:
        undo.enter_context(edits_applied())
        bpy.context.view_layer.update()  # a new Stretch To, for one, learns its rest length only now
        cast = Cast(rig)
        roles = {action: roles_of(cast, action) for action in actions_of(rig, left_out=True)}
        owners = dict.fromkeys([*cast.leads, *(owner for each in roles.values() for owner in each or ())])
        actors = [_Actor(owner, keeps_values=owner == rig and rig.type == "ARMATURE") for owner in owners]
        # Undone in reverse: Blender evaluates the user's actions again, then the user's unkeyed changes go on top.
        undo.callback(bpy.context.view_layer.update)
        switched = {obj: curves for obj in cast.followers if is_drawable(obj) and (curves := visibility_curves(obj))}
        if any(obj.hide_viewport for obj in cast.followers):
            switched = {obj: [] for obj in drawn_or_hidden(rig) if obj.hide_viewport} | switched
        for obj in bpy.context.selected_objects if switched else ():  # hiding deselects
            undo.callback(obj.select_set, True)
        resting = [*_keyed_shapes(roles), *_unhidden(switched, hiding)]
        for owner, name, _ in resting:
            undo.callback(setattr, owner, name, getattr(owner, name))
        for actor in actors:
            actor.save_values(undo)
        undo.callback(bpy.context.view_layer.update)
        evaluator = RigEvaluator(cast, _scene_for(undo), roles, actors)
        for actor in actors:
            actor.take_over(undo)
        for armature in cast.armatures:
            undo.callback(setattr, armature.data, "pose_position", armature.data.pose_position)  # type: ignore[union-attr]
            change(armature, "hide_viewport", False, undo)
        for curve in (it for curves in switched.values() for it in curves if it.data_path == "hide_viewport"):
            change(curve, "mute", not hiding, undo)
        for obj in cast.followers:
            change(obj, "show_only_shape_key", False, undo)
        evaluator.resting = resting
        evaluator.show([rig])
        yield evaluator


def _keyed_shapes(roles: dict[Action, Roles | None]) -> list[tuple[Any, str, float]]:
    """A shape key that any clip keys rests at 0, whatever the last one to play left in it."""
    bags = ((key, bag) for each in roles.values() for key, bag in (each or {}).items() if isinstance(key, Key))
    keyed = {(key, curve.data_path) for key, bag in bags for curve in bag.fcurves if not curve.mute}
    blocks = ((key, block) for key in {key for key, _ in keyed} for block in key.key_blocks)
    return [(block, "value", 0.0) for key, block in blocks if (key, block.path_from_id("value")) in keyed]


def _unhidden(switched: dict[Object, list[FCurve]], hiding: bool) -> list[tuple[Any, str, bool]]:
    animated = {obj for obj, curves in switched.items() if any(it.data_path == "hide_viewport" for it in curves)}
    return [(obj, "hide_viewport", False) for obj in switched if not (hiding and obj in animated)]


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
    _switch_mode("OBJECT")
    try:
        yield
    finally:
        _switch_mode(mode)


def _switch_mode(mode: Any) -> None:
    """It makes Blender evaluate the actions again, over the user's unkeyed changes."""
    objects = bpy.context.view_layer.objects
    owners = [it for it in (*objects, *{obj.data for obj in objects}) if getattr(it, "animation_data", None)]
    kept = [_KeyedValues(owner) for owner in owners]
    for owner, values in zip(owners, kept, strict=True):
        values.save(playing_fcurves(owner.animation_data), bones_too=True)
    bpy.ops.object.mode_set(mode=mode)
    bpy.context.view_layer.update()
    for values in kept:
        values.restore()


def change(owner: Any, name: str, value: Any, undo: ExitStack) -> None:
    if getattr(owner, name) != value:
        undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def _scene_for(undo: ExitStack) -> Scene:
    """A scene of our own skips everything that the rig doesn't need, and leaves the user's frame and objects alone."""
    own = bpy.context.scene
    if _depends_on_scene(own):
        undo.callback(own.frame_set, own.frame_current, subframe=own.frame_subframe)
        change(own.render, "frame_map_old", own.render.frame_map_new, undo)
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
    return getattr(handler, "__module__", "").startswith(__package__.rsplit(".", 2)[0])
