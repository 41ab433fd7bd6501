"""Keeps a model's size from changing unasked, now that the scene's Unit Scale counts."""

from pathlib import Path

import numpy as np
from bpy.types import Object

from ...formats.load.character import load_character
from ...model.character import Character
from ...model.errors import AnimatorError
from ...scene.properties.export import settings_of
from ...scene.properties.units import model_unit, note_history


def settle_size(rig: Object, character: Character, folder: Path) -> bool:
    """Decide for good whether Unit Scale counts. False if that changed, so that `character` has the wrong size.

    The command never saves a .blend, so only the size of the export in `folder` tells that release 1 made it.
    """
    note_history(rig)
    settings, unit = settings_of(rig), model_unit(rig)
    if settings.scene_units == "USE" or unit == 1:
        return True
    try:
        earlier, now = _size(load_character(folder)), _size(character)
    except (AnimatorError, OSError):
        earlier = now = 0.0
    ignored_it = bool(earlier and now) and abs(np.log(earlier / now * unit)) < abs(np.log(earlier / now))
    settings.scene_units = "KEEP" if ignored_it else "USE"
    return not ignored_it


def _size(character: Character) -> float:
    points = [mesh.positions for mesh in character.meshes]
    return float(np.linalg.norm(np.ptp(np.concatenate(points), axis=0))) if points else 0.0
