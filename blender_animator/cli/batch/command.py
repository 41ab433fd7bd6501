"""`batch`: export a folder of characters, for build pipelines."""

import argparse
import importlib.util
import json
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from ...formats.files import make_folder
from ...model.errors import AnimatorError, Report
from .. import export
from ..blender import blender
from .jobs import Job, jobs_in
from .ledger import Entry, Ledger
from .worker import Workers

SUMMARY = "Export every character in a folder, in parallel, skipping those that haven't changed"
_OWN_ARGUMENTS = ("folder", "out", "jobs", "force", "timeout", "json", "run")


@dataclass(frozen=True)
class _Result:
    name: str
    source: str
    status: Literal["exported", "unchanged", "failed"]
    seconds: float
    warnings: list[str]
    error: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="searched in depth; Hero@Run.fbx is an animation for Hero.fbx")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder that gets Models/ and Textures/")
    add("--jobs", type=int, metavar="N", help="how many to export at once (default: one a core, at most 8)")
    add("--force", action="store_true", help="export even what hasn't changed")
    add("--timeout", type=float, metavar="S", help="give up on a character after this many seconds")
    add("--json", action="store_true", help="print the report as JSON")
    export.add_options(parser)


def run(arguments: argparse.Namespace, report: Report) -> None:
    for flag in ("jobs", "timeout"):
        if (value := getattr(arguments, flag)) is not None and not value > 0:
            raise AnimatorError(f"--{flag} must be more than 0, not {value}.")
    if not importlib.util.find_spec("bpy"):
        with blender("batch"):  # refuses once, where each worker would
            pass
    batch = _Batch(arguments)
    results = batch.run(arguments.jobs or min(os.cpu_count() or 1, 8))
    if arguments.json:
        print(json.dumps({"characters": [asdict(result) for result in results]}, indent=2))
    else:
        print(_table(results))
    if failed := [result for result in results if result.status == "failed"]:
        reasons = "".join(f"\n  {result.name}: {result.error}" for result in failed)
        raise AnimatorError(f"{len(failed)} of {len(results)} could not be exported.{reasons}")


class _Batch:
    def __init__(self, arguments: argparse.Namespace) -> None:
        folder, self._out, self._force = arguments.folder.resolve(), arguments.out.resolve(), arguments.force
        self._options = {name: value for name, value in vars(arguments).items() if name not in _OWN_ARGUMENTS}
        self._jobs = jobs_in(folder, self._out)
        make_folder(self._out)
        self._ledger = Ledger(folder, self._out, self._options)
        self._workers = Workers(arguments.timeout)

    def run(self, at_once: int) -> list[_Result]:
        """The results, in the order of the sources' paths."""
        results: list[_Result] = []
        # Big files first, so that no core waits for one of them at the end.
        queue = sorted(self._jobs, key=lambda job: -sum(path.stat().st_size for path in (job.source, *job.more)))
        pool = ThreadPoolExecutor(at_once)
        try:
            _show_progress(results, len(queue))
            running = {pool.submit(self._do, job): job for job in queue}
            for finished in as_completed(running):
                result, entry = finished.result()
                if entry:
                    self._ledger.remember(running[finished], entry)
                results.append(result)
                _show_progress(results, len(queue))
        finally:
            self._workers.stop()
            pool.shutdown(cancel_futures=True)
            if sys.stderr.isatty():
                print(file=sys.stderr)  # ends the bar's line
        return sorted(results, key=lambda result: result.source)

    def _do(self, job: Job) -> tuple[_Result, Entry | None]:
        if job.refusal:
            return _Result(job.name, str(job.source), "failed", 0, [], job.refusal), None
        if not self._force and (entry := self._ledger.unchanged(job)):
            return _Result(job.name, str(job.source), "unchanged", 0, entry["warnings"], ""), None
        start = time.monotonic()
        recipe = self._ledger.recipe(job)  # first, so that a file saved meanwhile counts as changed
        files = {"source": job.source, "more": list(job.more), "out": self._out, "name": None}
        outcome = self._workers.export(argparse.Namespace(**self._options, **files))
        seconds = round(time.monotonic() - start, 2)
        if outcome.error:
            return _Result(job.name, str(job.source), "failed", seconds, outcome.warnings, outcome.error), None
        entry = self._ledger.entry_for(job, recipe, map(Path, outcome.inputs), outcome.warnings)
        return _Result(job.name, str(job.source), "exported", seconds, outcome.warnings, ""), entry


def _show_progress(results: Sequence[_Result], total: int) -> None:
    """A bar that redraws itself on a terminal; in a log, a line for each character."""
    bar = "#" * (24 * len(results) // total)
    line = f"[{bar:-<24}] {len(results)}/{total}" + (f" {results[-1].name} {results[-1].status}" if results else "")
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{line:{width}.{width}}", end="", file=sys.stderr, flush=True)
    elif results:
        print(line, file=sys.stderr, flush=True)


def _table(results: Sequence[_Result]) -> str:
    lines = []
    for result in results:
        lines.append(f"{result.status:10}{result.name}" + (f" ({result.seconds:.1f} s)" if result.seconds else ""))
        lines += [f"{'':12}warning: {warning}" for warning in result.warnings]
    counts = Counter(result.status for result in results)
    return "\n".join(
        [*lines, f"{counts['exported']} exported, {counts['unchanged']} unchanged, {counts['failed']} failed."]
    )
