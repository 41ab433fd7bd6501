"""A playback tied to its rig: it follows the rig's settings and edits."""

import time
from dataclasses import replace

import bpy
from bpy.types import Object

from ..model.character import Character
from ..model.errors import AnimatorError, Report
from ..nodes.character import read_animated
from ..offline.mesh.detail_levels import triangles_in
from ..scene.properties.export import settings_of
from .crowd_spec import CrowdSpec
from .edits import Edits
from .player import Playback
from .settings import check_version, choices_of, preview_settings
from .surroundings import Surroundings
from .viewport import View

_SIMPLIFY_FROM_TRIANGLES = 300_000  # any GPU draws fewer without help


class RigPreview:
    """Finds its rig anew each time, by `session_uid`: a kept reference would dangle after undo."""

    def __init__(self, rig: Object, report: Report) -> None:
        check_version(rig)
        self.scene = bpy.context.scene.session_uid
        self._rig, self._name = rig.session_uid, rig.name
        capture = read_animated(rig, report)
        self.playback = Playback(replace(capture.character, name=rig.name), CrowdSpec.of(rig))
        self.view = View(self.playback)
        self.edits = Edits(rig, capture)
        self.time_scale = 1.0
        self._surroundings = Surroundings()
        self._settings = _values_of(rig)
        self._refused: Character | None = None  # edits that couldn't be played, kept for when they can
        self._scene_changed = False
        self._simplified: object = None
        self._apply(rig, self.playback.character)

    def rig(self) -> Object | None:
        """None once it has left its scene."""
        scene = next((scene for scene in bpy.data.scenes if scene.session_uid == self.scene), None)
        if scene is None:
            return None
        rig: Object | None = scene.objects.get(self._name)
        if rig is None or rig.session_uid != self._rig:
            rig = next((obj for obj in scene.objects if obj.session_uid == self._rig), None)
            self._name = rig.name if rig else ""
        return rig

    def bake(self, rig: Object, report: Report) -> None:
        """Read everything again, and play on."""
        capture = read_animated(rig, report)
        self._apply(rig, replace(capture.character, name=rig.name))
        self.edits = Edits(rig, capture)

    def scene_changed(self) -> None:
        self._scene_changed = True
        self.edits.suspect_list()

    def follow(self, rig: Object, *, edits: bool) -> bool:
        """Apply what the user has changed, and say whether there was anything. A refusal is shown, not raised."""
        playback, settings = self.playback, _values_of(rig)
        if playback.driver:
            playback.driver.follow(rig, self._scene_changed)
        self._surroundings.follow(playback, rig, self._scene_changed)
        moved = self._scene_changed and preview_settings(rig).layout == "POINTS"
        changed, self._settings, self._scene_changed = moved or settings != self._settings, settings, False
        latest = self._refused or playback.character
        try:
            character = self.edits.applied(rig, latest, Report(playback.warnings)) if edits else latest
            if not changed and character is latest:
                return False
            self._refused = character if character is latest else replace(character, name=rig.name)
            self._apply(rig, self._refused)
        except AnimatorError as refusal:
            playback.problem = str(refusal)
        return True

    def step(self, seconds: float) -> None:
        start = time.perf_counter()
        try:
            self.playback.step(seconds)
        except AnimatorError as refusal:
            self.playback.problem, self.playback.playing = str(refusal), False
        self.view.step_seconds = time.perf_counter() - start

    def _apply(self, rig: Object, character: Character) -> None:
        settings, playback = preview_settings(rig), self.playback
        self.time_scale, playback.watched_only = settings.time_scale, settings.watched_only
        if (spec := CrowdSpec.of(rig)) != playback.spec:
            playback.rearrange(spec, character)
        elif character is not playback.character:
            playback.reload(character)
        self._refused, playback.problem = None, ""
        if (watched := min(settings.watched, spec.count - 1)) != playback.watched:
            playback.watched = watched
            playback.forget_events()
        meshes = playback.character.meshes
        is_heavy = playback.spec.count * triangles_in(meshes) > _SIMPLIFY_FROM_TRIANGLES
        wanted = settings.use_detail and ((is_heavy and playback.spec.count > 4) or settings.coloring == "DETAIL")
        if wanted and self._simplified is not meshes:
            self._simplified = meshes
            playback.add_detail_levels()


def _values_of(rig: Object) -> list[object]:
    settings = preview_settings(rig)
    names = (name for name in type(settings).__annotations__ if name not in ("points", "varied", "bindings"))
    values = [getattr(settings, name) for name in names]
    return [*values, choices_of(rig), settings.points and settings.points.session_uid, settings_of(rig).precision]
