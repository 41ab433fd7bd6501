"""What is wrong with a rig's locomotion, as far as can be told without playing its actions. Draw code may ask."""

from collections.abc import Iterator

from bpy.types import Object

from ...translations import pgettext_iface
from ..rigs import actions_of
from .settings import BONES, VERSION, locomotion_settings


def locomotion_problems(rig: Object) -> list[str]:
    """Translated messages, gravest first."""
    if locomotion_settings(rig).version > VERSION:
        return [pgettext_iface("A newer Blender Animator set this up. Update the add-on to use it.")]
    return list(dict.fromkeys([*_of_bones(rig), *_of_databases(rig), *_of_chooser(rig)]))


def _of_bones(rig: Object) -> Iterator[str]:
    settings, bones = locomotion_settings(rig), rig.data.bones  # type: ignore[union-attr]
    for role in BONES:
        if (name := getattr(settings, role)) and name not in bones:
            text = pgettext_iface(
                "The rig has no bone '{}'. Under Bones, choose another, or clear it to have it guessed."
            )
            yield text.format(name)
    if settings.left_foot and settings.left_foot == settings.right_foot:
        yield pgettext_iface("Both feet are the same bone. Under Bones, choose one for each foot.")
    for feature in settings.schema:
        if feature.kind.startswith("BONE") and feature.bone not in bones:
            yield pgettext_iface("A bone feature has no bone. Choose one under Schema, or remove the feature.")


def _of_databases(rig: Object) -> Iterator[str]:
    settings, exported = locomotion_settings(rig), set(actions_of(rig))
    for database in settings.databases:
        takes = [take for take in database.takes if take.action]
        if not takes:
            yield pgettext_iface("The database '{}' is empty. Add takes to it, or remove it.").format(database.name)
        for take in takes:
            first, last = take.action.frame_range
            if take.action not in exported:
                text = pgettext_iface("'{}' is not exported, so it is not searched. Tick it under Clips.")
                yield text.format(take.action.name)
            elif take.trim and max(take.start, first) >= min(take.end, last):
                yield pgettext_iface("Trimming leaves nothing of '{}'. Widen its range.").format(take.action.name)


def _of_chooser(rig: Object) -> Iterator[str]:
    settings = locomotion_settings(rig)
    for row in settings.rows:
        if not any(use.name in settings.databases for use in row.databases):
            text = pgettext_iface("The chooser row '{}' selects no database, so it is passed over. Select one.")
            yield text.format(row.name)
        if any(test.use_low and test.use_high and test.low > test.high and not test.negate for test in row.tests):
            text = pgettext_iface("The chooser row '{}' never passes, because a range ends below its start.")
            yield text.format(row.name)
