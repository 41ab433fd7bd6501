"""The whole way from a rig to a game's files, on the sample."""

from pathlib import Path

from ..formats.load.character import load_character
from ..model.errors import Report
from ..render.variety import Variety
from ..sample.character import NAME
from .export.job import export_character
from .importing import save_scene
from .picture import render_picture
from .sample import add_sample_character

_CROWD, _SECONDS = 64, 1.4
_VARIETY = Variety(speed=0.3, heading=0.15, parameters=0.6)


def make_demo(out: Path, report: Report) -> dict[str, Path]:
    """Fills `out`, starting from an empty scene. Returns what was made, by kind."""
    made = {"Model": out / "Models" / NAME, "Scene": out / f"{NAME}.blend"}
    export_character(add_sample_character(report), out, NAME, report)
    save_scene(made["Scene"], report)
    made["Picture"] = out / "crowd.png"
    render_picture(load_character(made["Model"]), made["Picture"], _CROWD, _SECONDS, report, variety=_VARIETY)
    return made
