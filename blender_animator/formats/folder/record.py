"""NAME.export.json: which files an export wrote, and which ones its runtime file was built with."""

import zlib
from collections.abc import Mapping
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ..files import entries, folded
from ..native.json import encode_document, read_document
from ..native.runtime_file import ENDING
from .layout import ANIMATOR, DESCRIPTOR, GRAPH, LOCOMOTION, RECORD, Layout, beside

KIND, VERSION = "export", 1

_PLAYED_TEXT = (DESCRIPTOR, ANIMATOR, GRAPH, f"{LOCOMOTION}.json")
_PLAYED = (*_PLAYED_TEXT, ".mesh", ".clip", f"{LOCOMOTION}.bin", ENDING)


def checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):08x}"


def read_record(layout: Layout, report: Report) -> dict[str, str]:
    """Checksums of the files that the last export wrote, by their paths below `out`."""
    path = layout.file(RECORD)
    if not path.is_file():
        return {}
    try:
        files = read_document(path, KIND, VERSION).get("files")
    except AnimatorError as refusal:
        report.warn(f"Files left over from the previous export can't be told from yours, so they stay. {refusal}")
        return {}
    return {name: str(value) for name, value in files.items()} if isinstance(files, dict) else {}


def recorded_files(layout: Layout, record: Mapping[str, str]) -> dict[Path, str]:
    """Only what lies in the model's own two folders, whatever the record claims."""
    present = {key_of(path): path for folder in (layout.models, layout.textures) for path in entries(folder)}
    return {present[key]: value for key, value in record.items() if key in present and present[key].is_file()}


def is_unchanged(path: Path, recorded: str) -> bool:
    return path.is_file() and recorded.startswith(f"{path.stat().st_size}:") and checksum(path.read_bytes()) == recorded


def key_of(path: Path) -> str:
    return f"{path.parent.parent.name}/{path.parent.name}/{path.name}"


def encode_record(files: Mapping[str, str], played: Mapping[str, str]) -> bytes:
    return encode_document(
        KIND, VERSION, {"files": dict(sorted(files.items())), "played": dict(sorted(played.items()))}
    )


def played_files(folder: Path, changes: Mapping[Path, object]) -> dict[str, str]:
    """Checksums by name of the files that decide how a folder plays, after `changes`, in which None removes one."""
    found = {}
    for path in {folded(path.name): path for path in (*entries(folder), *changes) if path.parent == folder}.values():
        if folded(path.name).endswith(_PLAYED):
            data = changes[path] if path in changes else path.is_file() and path.read_bytes()
            if isinstance(data, bytes):
                is_text = folded(path.name).endswith(_PLAYED_TEXT)  # whose line ends Git may change
                found[folded(path.name)] = checksum(data.replace(b"\r\n", b"\n") if is_text else data)
    return found


def is_as_exported(mesh: Path) -> bool:
    """Whether the runtime file beside `mesh` still stands for the other files there."""
    record = beside(mesh, RECORD)
    try:
        return record is not None and read_document(record, KIND, VERSION).get("played") == played_files(
            mesh.parent, {}
        )
    except (AnimatorError, OSError):
        return False
