"""The chosen clip's root motion, drawn in the 3D viewport."""

from contextlib import ExitStack, suppress
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Action, Object

from ..model.arrays import Floats
from ..model.clip import Clip
from ..model.errors import AnimatorError, Report
from ..model.ground import facing_of, turned
from ..model.skeleton import Skeleton
from ..model.steps import finish
from ..offline.clips.root_bone import size_of
from ..offline.clips.root_motion import extract_root_motion
from ..scene.properties.export import settings_of
from ..scene.properties.rigs import find_rig
from ..scene.properties.units import model_scale
from ..scene.read.capture import RigCapture
from ..scene.read.character import capture_steps, reread_clip
from ..scene.read.root import needed_root, root_options
from ..scene.session import Session, draw_until
from .edits import action_digest
from .locomotion.drawing import draw_segments, joined

_COLOR = (1.0, 0.75, 0.05, 1.0)
_LOOK_SECONDS = 0.4
_ARROWS = 6


class RootPath(Session):
    """Reading a clip changes the scene for a moment, so a timer does that, and drawing only shows the result."""

    def __init__(self) -> None:
        self.segments: Floats | None = None
        self._capture: RigCapture | None = None
        self._rig: object = None
        self._shown: object = None
        self._timer = self._look  # Blender knows a timer by its identity

    def start(self, undo: ExitStack) -> None:
        super().start(undo)
        draw_until(undo, bpy.types.SpaceView3D, self._draw, "POST_VIEW")

    def close(self) -> None:
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)

    def toggled(self) -> None:
        self.close()
        self.segments = self._capture = self._shown = None
        bpy.app.timers.register(self._timer)

    def refresh(self, rig: Object | None) -> bool:
        """Returns whether the path has changed."""
        clips = settings_of(rig).clips[settings_of(rig).active_clip :] if rig else ()
        action = clips[0].action if clips else None
        own = action and (rig.session_uid, needed_root(rig, Report()), model_scale(rig))
        wanted = action and (own, action.session_uid, root_options(rig, action), action_digest(action, rig))
        if wanted == self._shown:
            return False
        self._shown, self.segments = wanted, None
        if own != self._rig:
            self._rig, self._capture = own, None
        if action:
            with suppress(AnimatorError):  # the export says what is wrong
                self.segments = _segments(*self._read(rig, action)) / model_scale(rig)
        return True

    def _read(self, rig: Object, action: Action) -> tuple[Skeleton, Clip]:
        if self._capture:
            with suppress(AnimatorError):  # its bones have changed
                return self._capture.character.skeleton, reread_clip(rig, self._capture, action, Report())
        self._capture = finish(capture_steps(rig, Report()))
        return self._capture.character.skeleton, reread_clip(rig, self._capture, action, Report())

    def _look(self) -> float | None:
        context = bpy.context
        if not _is_on():
            return None
        windows = context.window_manager.windows
        is_busy = context.mode not in ("OBJECT", "POSE") or any(
            it.bl_idname.startswith("TRANSFORM") for window in windows for it in window.modal_operators
        )
        if not is_busy and self.refresh(find_rig(context)):
            for area in (area for window in windows for area in window.screen.areas):
                area.tag_redraw()
        return _LOOK_SECONDS

    def _draw(self) -> None:
        if self.segments is not None and _is_on() and bpy.app.timers.is_registered(self._timer):
            gpu.state.depth_test_set("NONE")
            draw_segments(self.segments, _COLOR, 3.0)


def toggle_path(_manager: Any, _context: Any) -> None:
    RootPath.current().toggled()


def _is_on() -> bool:
    return bool(bpy.context.window_manager.blender_animator_root_path)  # type: ignore[attr-defined]


def _segments(skeleton: Skeleton, clip: Clip) -> Floats:
    """The way that the ground under the character goes, with arrows for its heading. Shape (count, 2, 3)."""
    path, size = extract_root_motion(skeleton, clip), size_of(skeleton)
    start = np.median(skeleton.to_model(clip.keys[0].matrices())[:, :2, 3], axis=0)
    start *= np.linalg.norm(start) > 0.15 * size
    floor = skeleton.bind[:, 2, 3].min()
    floor *= floor < -0.15 * size
    points = np.column_stack([path[:, :2] + turned(start, path[:, 2]), path[:, 3] + floor])
    rows = np.linspace(0, len(path) - 1, _ARROWS).round().astype(int)
    tips = points[rows]
    wings = [np.pad(0.06 * size * facing_of(path[rows, 2] + side), ((0, 0), (0, 1))) for side in (-0.5, 0.5)]
    return np.concatenate([joined(points), *(np.stack([tips, tips - wing], axis=1) for wing in wings)])
