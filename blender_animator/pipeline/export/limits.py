"""Refuses clips that are too long before they are sampled, which takes seconds and gigabytes for a stray key."""

from collections.abc import Sequence

from bpy.types import Object

from ...formats.export.fitting import too_many_frames
from ...formats.export.options import ExportOptions, Parts
from ...model.compressed_clip import MAX_KEYS
from ...model.errors import AnimatorError
from ...nodes.overrides import played_actions
from ...scene.properties.export import settings_of
from ...scene.properties.locomotion.settings import is_set_up
from ...scene.read.action_ranges import ActionRange


def require_short_clips(
    rig: Object, options: ExportOptions, adds_locomotion: bool, takes: Sequence[ActionRange]
) -> None:
    if options.parts is Parts.ANIMATOR:
        return
    settings = settings_of(rig)
    passed_over = [clip.action for clip in settings.clips if options.parts is Parts.CLIPS and not clip.chosen]
    frames = {take.name: len(take.frames) for take in takes if take.action not in passed_over}
    long = {name: count for name, count in frames.items() if count > options.max_frames}
    if long and settings.only_used_clips and options.parts is Parts.EVERYTHING and settings.graph:
        played = played_actions(settings.graph, rig)
        long = {take.name: long[take.name] for take in takes if take.name in long and take.action in played}
    if long and not (options.runtime_only or adds_locomotion or is_set_up(rig)):  # locomotion's takes are thinned
        raise too_many_frames(long, options.max_frames)
    bones = sum(it.bone.use_deform for it in rig.pose.bones) if rig.pose and settings.bones != "WEIGHTED" else 1
    if sum(frames.values()) * bones > MAX_KEYS:
        longest = max(frames, key=frames.__getitem__)
        raise AnimatorError(
            f"The clips of '{rig.name}' have {sum(frames.values()):,} frames of {bones} bones, and the limit is "
            f"{MAX_KEYS:,} frames x bones. '{longest}' has {frames[longest]:,}. Delete stray keys, or export fewer."
        )
