"""From a rig to its crowd in the scene."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...model.baked_crowd import BakedCrowd
from ...model.errors import AnimatorError, Report
from ...model.names import counted
from ...model.steps import Steps, part_of
from ...nodes.character import with_graph
from ...offline.mesh.weld import as_skinned
from ...preview.crowd_spec import CrowdSpec
from ...preview.playback import playback_of
from ...preview.settings import check_version, preview_settings
from ...scene.properties.crowd import crowd_settings, require_known_version
from ...scene.rate import scene_rate
from ...scene.read.character import capture_steps
from ...scene.read.rest_meshes import rest_meshes
from ...scene.write.crowd.body import build_body
from ...scene.write.crowd.objects import build_crowd, crowds_of
from ...scene.write.state import Additions
from .baking import bake_crowd
from .rerun import changes_in, crowd_at_start, moments_of
from .size import require_room


def crowd_steps(rig: Object, report: Report) -> Steps[Object]:
    """Bake over the scene's frame range. The scene changes only in the last step, and only if all went well."""
    check_version(rig)
    require_known_version(rig)
    crowds_of(rig)  # refuses one of a newer version
    scene, settings, spec = bpy.context.scene, crowd_settings(rig), CrowdSpec.of(rig)
    moments = (scene.frame_end - scene.frame_start) * settings.steps + 1 + settings.steps  # motion blur looks ahead
    seconds = preview_settings(rig).time_scale / (scene_rate() * settings.steps)

    capture = yield from capture_steps(rig, part_of(report, 0, 0.1), looks=Report())  # it keeps the real materials
    character = replace(with_graph(rig, capture.character, report), name=rig.name)
    meshes = [as_skinned(mesh, character.skeleton) for mesh in character.meshes]
    if not meshes:
        raise AnimatorError(f"'{rig.name}' has no mesh to render. Skin one to it, or show its meshes.")
    require_room(character, meshes, spec.count, moments, settings)
    playback, shown = crowd_at_start(rig, character, spec, report), playback_of(rig)
    changes = changes_in(shown, playback, seconds * (moments - 1) * settings.replay, report) if shown else []
    tolerance = settings.tolerance * spec.unit * settings.share_meshes
    played = moments_of(playback, changes, seconds, moments)
    baked = yield from bake_crowd(playback, meshes, played, moments, tolerance, part_of(report, 0.1, 0.98))

    report.progress(0.98, rig.name)
    additions = Additions()
    try:
        with rest_meshes(rig, capture, meshes) as parts:
            body, rows = build_body(rig.name, parts, settings.detail)
        crowd = build_crowd(rig, baked, meshes, body, rows, settings.steps, spec.unit)
    except BaseException:
        additions.remove()
        raise
    report.conclude(_summary(crowd, baked))
    return crowd


def _summary(crowd: Object, baked: BakedCrowd) -> str:
    scene, count = bpy.context.scene, len(baked.randoms)
    meshes = int((baked.leaders == np.arange(count)).sum(axis=1).max())
    return (
        f"'{crowd.name}': {counted(count, 'character')}, frames {scene.frame_start} to {scene.frame_end}, "
        f"meshes in a frame: up to {meshes:,}, poses within {np.ceil(baked.error * 1e4) / 10:g} mm."
    )
