"""Reads an export back, and says how it compares with Blender."""

from pathlib import Path

from bpy.types import Object

from ...formats.load.character import load_character
from ...model.errors import AnimatorError, Cancelled, Report
from ...model.names import listed
from ...model.steps import Steps
from ...scene.properties.export import settings_of
from ...scene.properties.units import model_scale, model_unit
from ...scene.read.capture import RigCapture
from ...scene.read.check import Deviation, checking_steps

_EXACT = 5e-5  # of the model's diagonal: 0.1 mm on 2 m


def check_export(rig: Object, reading: RigCapture, folder: Path, report: Report) -> Steps[None]:
    """The files are in place by now, so nothing here can fail the export."""
    try:
        loaded = load_character(folder)
        worst = yield from checking_steps(rig, reading, loaded, report)
    except Cancelled:
        report.note("The files are written, but the check was cancelled.")
    except AnimatorError as refusal:
        report.warn(f"The files are written, but they couldn't be checked: {refusal}")
    else:
        # With no classic files, it is the compressed clips that were measured.
        allowed = loaded.asset.error / model_scale(rig) if settings_of(rig).runtime_only else 0.0
        matches = worst.share * (worst.distance - allowed) <= _EXACT * worst.distance
        matches &= not (worst.lacking or worst.misshown)
        (report.note if matches else report.warn)(_described(worst, matches, model_unit(rig)))


def _described(worst: Deviation, matches: bool, unit: float) -> str:
    verdict = "The files match Blender" if matches else "The files differ from Blender"
    lacks = f"they lack {listed(worst.lacking, 12)}, which the clips move. In the rest, " if worst.lacking else ""
    lacks = f"the visibility is wrong for {worst.misshown}. Also, " * bool(worst.misshown) + lacks
    when = f", in '{worst.clip}' at frame {worst.frame:g}" if worst.clip else ""
    return (
        f"{verdict}: {lacks}the worst distance is {worst.distance * unit * 1000:.3f} mm ({worst.share:.1e} of the "
        f"model's size), at vertex {worst.vertex} of '{worst.mesh}', near bone '{worst.bone}'{when}."
    )
