"""The clips that a descriptor lists."""

from dataclasses import dataclass
from pathlib import Path

from ...model.errors import Report
from ..classic.clip_reading import peek_clip_name
from ..files import path_parts
from .layout import Layout, exported_descriptor, find_model_file


@dataclass(frozen=True)
class ListedClip:
    name: str
    entry: str  # as the descriptor gives it
    path: Path | None  # None where the file is missing


def listed_clips(layout: Layout, report: Report) -> list[ListedClip]:
    """The clips of an export's descriptor, in animIndex order."""
    found = exported_descriptor(layout, report)
    return clips_listed_in(found[0], found[1].clips, layout.file(".mesh")) if found else []


def clips_listed_in(descriptor: Path, listing: tuple[str, ...], mesh: Path | None) -> list[ListedClip]:
    paths = {entry: find_model_file(descriptor, entry, ".clip", mesh) for entry in dict.fromkeys(listing)}
    names = {entry: peek_clip_name(path) if path else path_parts(entry)[-1] for entry, path in paths.items()}
    return [ListedClip(names[entry], entry, paths[entry]) for entry in listing]
