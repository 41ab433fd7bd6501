"""Opens a .blend without running what is inside it."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ...scene.chatter import quietly

_HOW = "If you trust the file, add --trust-scripts."


def open_blend(path: Path, report: Report, trust_scripts: bool) -> None:
    try:
        with quietly():
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=trust_scripts)
    except RuntimeError as error:
        cause = str(error).strip().removeprefix("Error: ")
        raise AnimatorError(f"Blender can't open {path.name} ({cause}). Save it again from Blender.") from error
    if missing := [library.filepath for library in bpy.data.libraries if library.is_missing]:
        report.warn(f"{path.name} links to files that are missing: {listed(missing)}. What they hold is left out.")
    if trust_scripts:
        return
    bpy.context.view_layer.update()
    if stopped := list(_stopped_drivers()):
        report.warn(f"{path.name} has drivers that need its scripts, which were not run: {listed(stopped)}. {_HOW}")
    elif scripts := [text.name for text in bpy.data.texts if text.use_module]:
        report.note(f"The scripts in {path.name} were not run: {listed(scripts)}. {_HOW}")


def _stopped_drivers() -> Iterator[str]:
    """Blender still works out plain arithmetic, and marks the drivers that it refused."""
    for owners in (bpy.data.objects, bpy.data.armatures, bpy.data.meshes, bpy.data.shape_keys, bpy.data.scenes):
        for owner in owners:
            for curve in owner.animation_data.drivers if owner.animation_data else ():
                driver = curve.driver
                scripted = driver.type == "SCRIPTED" and not driver.is_simple_expression
                if scripted and not curve.mute and not driver.is_valid:
                    yield f"{owner.name}: {curve.data_path}"
