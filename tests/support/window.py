"""Run a scenario in a real Blender window, on a virtual screen of its own, with the built zip installed."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from devtools.windowed import find_blender

from .shared import ROOT, unavailable

SCREENSHOTS = ROOT / "out" / "screenshots"
_TROUBLE = ("Traceback (most recent call last)", "Python script error", "Segmentation fault")


@dataclass(frozen=True)
class WindowRun:
    result: object  # what the scenario returned
    output: str  # all that Blender printed
    folder: Path  # `ui.folder`: scratch space for files the scenario writes
    screenshots: Path  # holds NAME.png for each `ui.screenshot(NAME)`


def run_scenario(scenario, arguments, *, package, folder, size=(1280, 800), timeout=240):
    """Run the generator "module:function" of tests/window. Fails on an exception there or any traceback elsewhere.

    `module` may also be a path to a .py file. `arguments` reach the function as keywords, through JSON.
    """
    blender = find_blender()
    if not blender or not shutil.which("Xvfb"):
        unavailable("needs Xvfb and Blender 4.3 or later ($BLENDER); on Debian `python dev.py test` installs both")
    module, function = scenario.rsplit(":", 1)
    script = Path(module) if module.endswith(".py") else ROOT / "tests" / "window" / f"{module}.py"
    screenshots = SCREENSHOTS / f"{script.stem}.{function}"
    for made in (screenshots, folder / "user", folder / "work"):
        made.mkdir(parents=True, exist_ok=True)
    job = {
        **{"script": script, "function": function, "arguments": arguments, "package": package},
        **{"folder": folder, "screenshots": screenshots, "timeout": timeout},
    }
    command = [blender, "--factory-startup", "--enable-event-simulate", "-noaudio", "--window-geometry", 0, 0, *size]
    command += ["--python", Path(__file__).with_name("window_driver.py"), "--", json.dumps(job, default=str)]

    with _virtual_screen(folder, size) as display, (folder / "blender.log").open("wb") as log:
        env = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        env |= {"DISPLAY": display, "BLENDER_USER_RESOURCES": str(folder / "user"), "TMPDIR": str(folder)}
        try:
            ended = subprocess.run([*map(str, command)], env=env, stdout=log, stderr=log, timeout=timeout + 10)
            problem = f"Blender exited with {ended.returncode}" if ended.returncode else None
        except subprocess.TimeoutExpired:
            problem = f"Blender was still running after {timeout} s"

    output = (folder / "blender.log").read_text(encoding="utf-8", errors="replace")
    if any(sign in output for sign in _TROUBLE):
        problem = "Blender printed a traceback"
    if problem or not (folder / "result.json").exists():
        problem = problem or "Blender quit before the scenario ended"
        pytest.fail(f"{scenario}: {problem}. Screenshots: {screenshots}\n\n{output[-12000:]}", pytrace=False)
    result = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    return WindowRun(result, output, folder / "work", screenshots)


@contextmanager
def _virtual_screen(folder, size):
    """Yield the name of a free display whose pixels are mapped to a file in `folder`."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size[0]}x{size[1]}x24", "-fbdir", folder]
    command += ["-nolisten", "tcp", "-nocursor"]
    with (folder / "xvfb.log").open("wb") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as xvfb:
        try:
            number = xvfb.stdout.readline().decode().strip()
            assert number, f"Xvfb did not start: {(folder / 'xvfb.log').read_text()}"
            yield f":{number}"
        finally:
            xvfb.terminate()
