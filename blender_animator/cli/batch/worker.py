"""One export in a process of its own, so that a file which crashes Blender takes nothing else with it."""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...model.errors import AnimatorError, Report
from .. import export

_PACKAGE = Path(__file__).parents[2]
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import _serve; _serve(*sys.argv[2:])"


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # every file it read or looked for


class Workers:
    """Runs exports from any number of threads."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._stopping = False

    def export(self, arguments: argparse.Namespace) -> Outcome:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            request, answer, log = (Path(scratch, name) for name in ("request", "answer", "log"))
            request.write_bytes(pickle.dumps(arguments))
            # Its temporary files go where they are cleared even after a crash.
            env = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)
            command = [sys.executable, "-P", "-c", _START, str(_PACKAGE.parent), str(request), str(answer)]
            with log.open("wb") as output:
                process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env)
            if not self._wait(process):
                return Outcome(f"{arguments.source} was stopped before it finished. Check it, or raise --timeout.")
            if answer.exists():
                return Outcome(**json.loads(answer.read_bytes()))
            last_words = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:]
            cause = ": ".join([f"exit code {process.returncode}", *last_words])
            return Outcome(f"Blender crashed on {arguments.source} ({cause}). Run 'export' on that file to see more.")

    def stop(self) -> None:
        """End the exports that are running."""
        self._stopping = True

    def _wait(self, process: subprocess.Popen[bytes]) -> bool:
        """Whether it ended by itself."""
        waited, interval = 0.0, 0.1
        while not self._stopping and (self._timeout is None or waited < self._timeout):
            try:
                process.wait(interval)
                return True
            except subprocess.TimeoutExpired:
                waited += interval
        process.kill()
        process.wait()
        return False


def _serve(request: str, answer: str) -> None:
    arguments = pickle.loads(Path(request).read_bytes())
    opened: set[str] = set()

    def note_open(event: str, details: tuple[object, ...]) -> None:
        # Importers written in Python read files that Blender never hears of, such as a glTF's buffers.
        if event == "open" and isinstance(details[0], str | os.PathLike):
            opened.add(os.fsdecode(details[0]))

    sys.addaudithook(note_open)
    report = Report()
    try:
        export.run(arguments, report)
        outcome = Outcome("", report.warnings, _inputs(opened, Path(request).parent, arguments))
    except (AnimatorError, OSError) as refusal:
        outcome = Outcome(str(refusal), report.warnings)
    draft = Path(f"{answer}.draft")
    draft.write_text(json.dumps(asdict(outcome)), encoding="utf-8")
    draft.replace(answer)


def _inputs(opened: set[str], scratch: Path, arguments: argparse.Namespace) -> list[str]:
    """The user's files among those opened, and the images and libraries that the scene refers to."""
    import bpy

    not_inputs: list[str | Path] = [sys.prefix, sys.base_prefix, _PACKAGE]
    not_inputs += [bpy.utils.resource_path("LOCAL"), bpy.utils.resource_path("USER")]
    not_inputs += ["/proc", "/sys", "/dev", scratch, arguments.out / "Models", arguments.out / "Textures"]
    folders = [Path(folder).resolve() for folder in not_inputs if folder]
    names = {*opened, *bpy.utils.blend_paths(absolute=True, packed=True)} - {"", os.devnull}
    paths = {Path(name).resolve() for name in names}
    # A hidden folder in the output is where an export is staged.
    folders += [arguments.out / name for name in {part for path in paths for part in path.parts} if name[0] == "."]
    data = (path for path in paths if path.suffix != ".py" and "__pycache__" not in path.parts)
    return sorted(str(path) for path in data if not any(map(path.is_relative_to, folders)))
