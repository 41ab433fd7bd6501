"""The whole way from a rig to a game's files, on the sample."""

from pathlib import Path

from ...model._errors import Report
from ...render._variety import Variety
from .._export import export_character
from .._import import save_scene
from .._picture import render_picture
from ._add import add_sample_character
from ._character import NAME

_CROWD, _SECONDS = 64, 1.4
_VARIETY = Variety(speed=0.3, heading=0.15, parameters=0.6)


def make_demo(out: Path, report: Report) -> dict[str, Path]:
    """Fills `out`, starting from an empty scene. Returns what was made, by kind."""
    made = {"Model": out / "Models" / NAME, "Scene": out / f"{NAME}.blend"}
    character = export_character(add_sample_character(report), out, NAME, report)
    save_scene(made["Scene"])
    made["Picture"] = out / "crowd.png"
    render_picture(character, made["Picture"], _CROWD, _SECONDS, report, variety=_VARIETY)
    return made
