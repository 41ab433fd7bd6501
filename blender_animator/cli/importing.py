"""`import`: engine files to a Blender scene."""

import argparse
from pathlib import Path

from ..model.errors import AnimatorError, Report
from .blender import blender

SUMMARY = "Make a Blender scene from engine files."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=".mesh, .clip and .xml files")
    parser.add_argument("--out", required=True, type=Path, metavar="SCENE.blend", help="the file to write")
    parser.add_argument("--fold-pivots", action="store_true", help="merge $AssimpFbx$ pivots into their bones")
    parser.add_argument("--no-weld", action="store_true", help="keep every vertex as it is stored")


def run(arguments: argparse.Namespace, report: Report) -> None:
    out: Path = arguments.out
    if out.suffix.lower() != ".blend" or out.is_dir():
        raise AnimatorError(f"{out} is not the name of a Blender file. Give --out a file name that ends in .blend.")
    with blender("import"):
        from ..pipeline.importing import import_files, save_scene

        import_files(arguments.files, report, fold_pivots=arguments.fold_pivots, weld=not arguments.no_weld)
        save_scene(out, report)
    print(out)
