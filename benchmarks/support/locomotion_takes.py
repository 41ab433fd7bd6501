"""Loads a folder of motion capture the way `export --locomotion` does."""

import argparse
from pathlib import Path

from blender_animator.cli.blender import blender
from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.offline.locomotion.setup import with_locomotion

ACCAD = Path(__file__).resolve().parents[3] / "shared" / "data" / "mocap" / "accad"


def takes_from_command_line(description: str) -> Character:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", nargs="?", type=Path, default=ACCAD, help="one actor's .bvh files")
    folder = parser.parse_args().folder
    paths = sorted(folder.glob("*.bvh"))
    if not paths:
        parser.error(f"{folder} holds no .bvh files")
    with blender("this benchmark"):
        return build_asset(with_locomotion(read_takes(paths), Report()), AUTOMATIC)


def read_takes(paths: list[Path]) -> Character:
    """Needs Blender, with an empty scene."""
    from blender_animator.pipeline.convert.sources import open_source
    from blender_animator.scene.read.character import read_character

    return read_character(open_source(paths[0], paths[1:], Report()), Report())
