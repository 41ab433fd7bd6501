"""Remembers what each export was made from, to skip it while nothing has changed."""

import hashlib
import importlib.metadata
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from ...formats.folder.moves import move
from ...formats.names import safe_stem
from .jobs import Job

FILE_NAME = ".blender-animator-batch.json"
_VERSION = 1


class Entry(TypedDict):
    recipe: str
    inputs: dict[str, str | None]  # path from the source folder -> digest, or None for a file that was missing
    outputs: dict[str, str | None]  # path from the output folder -> digest
    warnings: list[str]


class Ledger:
    """Compares contents, not dates, and keeps paths relative, so it holds across checkouts and build machines.

    It is only a cache: one that is damaged, or from another version, costs a full export and nothing else.
    """

    def __init__(self, folder: Path, out: Path, options: Mapping[str, object]) -> None:
        self._folder, self._out = folder, out
        self._settings = [_program_digest(), options]
        self._entries: dict[str, Entry] = {}
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            stored = json.loads((out / FILE_NAME).read_bytes())
            if stored["version"] == _VERSION and stored["digest"] == _digest_of_value(stored["exports"]):
                self._entries = stored["exports"]

    def unchanged(self, job: Job) -> Entry | None:
        """The job's entry, if running it again would give the files that are there."""
        entry = self._entries.get(job.name)
        if not entry or entry["recipe"] != self.recipe(job):
            return None
        sides = ((self._folder, entry["inputs"]), (self._out, entry["outputs"]))
        same = all(_digest(base / path) == digest for base, files in sides for path, digest in files.items())
        return entry if same else None

    def recipe(self, job: Job) -> str:
        """A digest of the program, its options and the job's own files."""
        return _digest_of_value([self._settings, _digests((job.source, *job.more), self._folder)])

    def entry_for(self, job: Job, recipe: str, inputs: Iterable[Path], warnings: list[str]) -> Entry:
        stems = {job.name, safe_stem(job.source.stem, ascii_only=False)}  # a .blend may choose either spelling
        folders = [self._out / kind / stem for kind in ("Models", "Textures") for stem in stems]
        written = [path for folder in folders for path in folder.glob("*")]
        return Entry(
            recipe=recipe,
            inputs=_digests(inputs, self._folder),
            outputs=_digests(written, self._out),
            warnings=warnings,
        )

    def remember(self, job: Job, entry: Entry) -> None:
        """Saves at once, so that a run which is stopped keeps what it finished."""
        self._entries[job.name] = entry
        stored = {"version": _VERSION, "digest": _digest_of_value(self._entries), "exports": self._entries}
        draft = self._out / f"{FILE_NAME}.{os.getpid()}"
        draft.write_text(json.dumps(stored, indent=1, sort_keys=True), encoding="utf-8")
        move(draft, self._out / FILE_NAME)


def _program_digest() -> str:
    package = Path(__file__).parents[2]
    code = [path for path in package.rglob("*") if path.suffix in (".py", ".glsl", ".hlsl")]
    blender = [found.version for found in importlib.metadata.distributions(name="bpy")]
    return _digest_of_value([blender, _digests(code, package)])


def _digests(paths: Iterable[Path], base: Path) -> dict[str, str | None]:
    return {_relative(path, base): _digest(path) for path in paths}


def _relative(path: Path, base: Path) -> str:
    return Path(os.path.relpath(path, base) if path.anchor == base.anchor else path).as_posix()


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # missing or unreadable, which the export itself reports
        return None


def _digest_of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
