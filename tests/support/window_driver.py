"""Runs inside the windowed Blender: installs the zip, then advances a scenario once for each redraw."""

import faulthandler
import importlib
import importlib.abc
import importlib.util
import json
import os
import runpy
import sys
import traceback
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.support.window_ui import EXTENSION, Ui


class InstalledCopy(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes `import blender_animator.x` give the installed extension's module, never the checkout's."""

    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_loader(name, self) if name.split(".")[0] == "blender_animator" else None

    def exec_module(self, module):
        installed = EXTENSION + module.__name__.removeprefix("blender_animator")
        sys.modules[module.__name__] = importlib.import_module(installed)


def whole_run(job, ui):
    yield from ui.settle()
    bpy.ops.extensions.package_install_files(filepath=job["package"], repo="user_default", enable_on_install=True)
    assert EXTENSION in bpy.context.preferences.addons, "the zip did not install and enable"
    sys.meta_path.insert(0, InstalledCopy())
    sys.path.append(str(Path(job["script"]).parent))
    yield from ui.move(1, 1)
    result = yield from runpy.run_path(job["script"])[job["function"]](ui, **job["arguments"])
    text = json.dumps(result, default=lambda value: value.tolist())  # numpy's numbers and arrays
    Path(job["folder"], "result.json").write_text(text, encoding="utf-8")
    yield from ui.settle()
    bpy.ops.wm.quit_blender()


def main():
    job = json.loads(sys.argv[-1])
    sys.stdout.reconfigure(line_buffering=True)
    faulthandler.enable()
    faulthandler.dump_traceback_later(job["timeout"], exit=True)
    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    preferences.view.smooth_view = 0
    preferences.system.viewport_aa = "FXAA"  # finished in one redraw, so screenshots are repeatable
    folder = Path(job["folder"])
    ui = Ui(folder / "work", Path(job["screenshots"]), folder / "Xvfb_screen0")
    steps = whole_run(job, ui)

    def advance():
        try:
            next(steps)
        except StopIteration:
            return None
        except BaseException:
            traceback.print_exc()
            ui.grab("failure")
            os._exit(1)
        return 0.01

    bpy.app.timers.register(advance, persistent=True)


main()
