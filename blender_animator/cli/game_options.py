"""The flags with which `export` writes into a game."""

import argparse
from pathlib import Path

from ..formats.export.game import usual_descriptors
from ..formats.folder.layout import Game
from ..model.errors import AnimatorError


def add_game_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the game", "DIR is then the game's Resources folder.").add_argument
    add("--game", action="store_true", help="also write the descriptor where the engine reads it")
    add("--descriptors", type=Path, metavar="FOLDER", help="that place (Resource/Model beside DIR); implies --game")
    add("--scene", type=Path, metavar="FILE", help="update or add one object in this scene XML; implies --game")
    add("--object", default="", metavar="NAME", help="that object (the one that has this model, else a new one)")


def chosen_game(arguments: argparse.Namespace) -> Game | None:
    """None without those flags, which `batch` doesn't offer."""
    given = vars(arguments)
    if given.get("object") and not given.get("scene"):
        raise AnimatorError("--object names an object in a scene. Give that file with --scene.")
    if not any(given.get(flag) for flag in ("game", "descriptors", "scene")):
        return None
    return Game(arguments.descriptors or usual_descriptors(arguments.out), arguments.scene, arguments.object)
