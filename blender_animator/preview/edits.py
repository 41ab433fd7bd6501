"""Notices what the user has edited since a character was read, and reads only that again."""

import time
import zlib
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ..model.character import Character
from ..model.clip import Clip
from ..model.errors import Report
from ..nodes.changes import revision
from ..nodes.character import read_animated, read_graph
from ..nodes.lookup import graph_of
from ..scene.properties.cast import Cast
from ..scene.properties.clip_sources import source_of
from ..scene.properties.export import clip_settings, settings_of
from ..scene.properties.locomotion.conversion import read_locomotion
from ..scene.properties.rigs import actions_of, clip_name
from ..scene.properties.units import model_scale
from ..scene.read.capture import RigCapture
from ..scene.read.character import reread_clip
from ..scene.read.root import needed_root, root_options
from ..scene.versions import all_channels

_SEARCH_SECONDS = 0.01  # spent on looking for edited actions at one time
_KEY_FIELDS = (("co", 2), ("handle_left", 2), ("handle_right", 2))


class Edits:
    """Knows actions by `session_uid`, which undo and renaming keep."""

    _rig: object
    _graph: object

    def __init__(self, rig: Object, capture: RigCapture) -> None:
        self._start_from(rig, capture)

    def suspect(self, action: int | None = None) -> None:
        """Blender has touched this action, or, with None, may have touched any."""
        self._suspects |= set(self._digests) if action is None else {action, *self._stand_ins}
        self._list_is_suspect = True

    def suspect_list(self) -> None:
        """Actions may have been added, removed, renamed or put in another order."""
        self._list_is_suspect = True

    def applied(self, rig: Object, character: Character, report: Report) -> Character:
        """`character` with the edits so far; the very same object if there are none."""
        if _rig_digest(rig) != self._rig:
            self._rig = _rig_digest(rig)  # a refusal is then given once, not at every look
            self._start_from(rig, read_animated(rig, report))
            return self._capture.character
        clips = self._clips_now(rig, report) if self._list_is_suspect or self._suspects else character.clips
        graph, locomotion = _graph_digest(rig), read_locomotion(rig, report)
        if clips == character.clips and graph == self._graph and locomotion == character.locomotion:
            return character
        self._graph = graph
        character = replace(character, clips=clips, locomotion=locomotion)
        return replace(character, graph=read_graph(rig, character))

    def _start_from(self, rig: Object, capture: RigCapture) -> None:
        self._capture, by_name = capture, {clip.name: clip for clip in capture.character.clips}
        actions = actions_of(rig)
        self._clips = {action.session_uid: by_name.get(clip_name(action)) for action in actions}
        self._digests = {action.session_uid: action_digest(action, rig) for action in actions}
        self._options = {action.session_uid: _action_options(action, rig) for action in actions}
        self._stand_ins: set[int] = {action.session_uid for action in actions if _stands_in(action, rig)}
        self._rig, self._graph = _rig_digest(rig), _graph_digest(rig)
        self._suspects: set[int] = set()
        self._list_is_suspect = False

    def _clips_now(self, rig: Object, report: Report) -> tuple[Clip, ...]:
        self._list_is_suspect = False
        actions = actions_of(rig)
        self._stand_ins = {action.session_uid for action in actions if _stands_in(action, rig)}
        self._suspects &= {action.session_uid for action in actions}
        deadline = time.perf_counter() + _SEARCH_SECONDS
        for action in actions:
            uid, options = action.session_uid, _action_options(action, rig)
            is_new = options != self._options.get(uid)
            if is_new or (uid in self._suspects and time.perf_counter() < deadline):
                self._suspects.discard(uid)
                digest = action_digest(action, rig)
                if is_new or digest != self._digests[uid]:
                    self._digests[uid], self._options[uid] = digest, options
                    self._clips[uid] = reread_clip(rig, self._capture, action, report)
        return tuple(clip for action in actions if (clip := self._clips.get(action.session_uid)))


def _rig_digest(rig: Object) -> object:
    """What every clip depends on."""
    render = bpy.context.scene.render
    bones = rig.data.bones.keys() if rig.type == "ARMATURE" else []  # type: ignore[union-attr]
    root = needed_root(rig, Report())  # one that deforms nothing is read only for root motion
    return bones, render.fps, render.fps_base, model_scale(rig), root if root and not _is_deforming(rig, root) else ""


def _is_deforming(rig: Object, bone: str) -> bool:
    return settings_of(rig).bones == "DEFORM" and rig.pose.bones[bone].bone.use_deform


def _graph_digest(rig: Object) -> object:
    if tree := graph_of(rig):
        return tree.session_uid, revision(tree, rig)
    return [(marker.name, marker.frame) for action in bpy.data.actions for marker in action.pose_markers]  # its events


def _action_options(action: Action, rig: Object) -> object:
    """What is quick to compare, and changes without Blender saying so."""
    chosen = next((clip.slot for clip in settings_of(rig).clips if clip.action == action), "")
    frames: object = action.use_frame_range and (action.frame_start, action.frame_end)
    if _stands_in(action, rig):
        source = source_of(Cast(rig), action)
        frames = source.first, source.last, source.stretch, source.backwards
    return clip_name(action), chosen, frames, root_options(rig, action)


def _stands_in(action: Action, rig: Object) -> bool:
    return getattr(clip_settings(rig, action), "source", "ACTION") != "ACTION"


def _origins(action: Action, rig: Object) -> list[Action]:
    """The actions whose curves the clip plays."""
    if not _stands_in(action, rig):
        return [action]
    return [origin] if (origin := clip_settings(rig, action).origin) else actions_of(rig, left_out=True)


def action_digest(action: Action, rig: Object) -> int:
    digest = 0
    for curve in (curve for each in _origins(action, rig) for bag in all_channels(each) for curve in bag.fcurves):
        keys = curve.keyframe_points
        for name, size in _KEY_FIELDS:
            values = np.empty(size * len(keys), np.float32)
            keys.foreach_get(name, values)
            digest = zlib.crc32(values.data, digest)
        for name in ("interpolation", "easing"):
            modes = np.empty(len(keys), np.int32)
            keys.foreach_get(name, modes)
            digest = zlib.crc32(modes.data, digest)
        modifiers = [_plain_values(modifier) for modifier in curve.modifiers]
        about = curve.data_path, curve.array_index, curve.mute, curve.group and curve.group.mute, curve.extrapolation
        digest = zlib.crc32(repr((about, modifiers)).encode(), digest)
    return digest


def _plain_values(item: bpy.types.bpy_struct) -> list[object]:
    names = (it.identifier for it in item.bl_rna.properties if it.type not in {"POINTER", "COLLECTION"})
    return [tuple(value) if hasattr(value := getattr(item, name), "foreach_get") else value for name in names]
