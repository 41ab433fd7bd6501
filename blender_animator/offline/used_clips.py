"""Leaves out the clips that nothing plays."""

from dataclasses import replace

from ..model.character import Character
from ..model.errors import Report
from ..model.graph import played_clips

_MANY = 10  # unused clips that are worth a note


def with_used_clips(character: Character, only: bool, report: Report) -> Character:
    """With `only`, just those of its graph and its locomotion. Otherwise all, and a note if many could go."""
    used = played_clips(character.graph) if character.graph else set()
    if locomotion := character.locomotion:
        used |= {take.clip for database in locomotion.databases for take in database.takes}
        used |= {setting.clip for setting in locomotion.markers} | {setting.clip for setting in locomotion.overrides}
    kept = tuple(clip for clip in character.clips if clip.name in used)
    counts = f"{len(kept)} of the {len(character.clips)} clips"
    if only and not kept and character.clips:
        report.warn("No graph or locomotion plays any of the clips, so all are exported despite Only Used Clips.")
    elif only:
        report.note(f"Only Used Clips keeps {counts}.")
        return replace(character, clips=kept)
    elif kept and len(character.clips) - len(kept) >= _MANY:
        report.note(f"The graph plays {counts}. To leave out the rest, turn on Only Used Clips (--only-used-clips).")
    return character
