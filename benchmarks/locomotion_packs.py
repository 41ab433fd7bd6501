"""Slide and facing for each pack and direction, as `export --locomotion` sets it up."""

import argparse
from pathlib import Path

import numpy as np

from blender_animator.cli.blender import blender
from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.offline.locomotion.setup import with_locomotion

from .support.gait_measures import WAYS, measure_gaits
from .support.locomotion_takes import ACCAD, read_takes

_CHARACTERS = ACCAD.parents[1] / "characters"
_PACKS = {
    "KayKit Knight": [_CHARACTERS / "kaykit/Knight.glb"],
    "Universal": [_CHARACTERS / "universal/AnimationLibrary_Godot_Standard.gltf"],
    "Quaternius Knight": [_CHARACTERS / "quaternius/KnightCharacter.blend"],
    "ozz": [_CHARACTERS / f"ozz_pab/{name}.fbx" for name in ("arnaud", "walk", "jog", "run")],
    "ACCAD": sorted(ACCAD.glob("*.bvh")),
}
# Stick, walk and sprint. The first is the reference for the facing.
_INPUTS = np.array([(1, 0, 0), (1, 1, 0), (1, 0, 1), (0.3, 0, 0), (0.3, 1, 0)])


def row(character: Character) -> str:
    """For each direction, the worst slide and facing of all inputs."""
    sticks, walk, sprint = np.repeat(_INPUTS, len(WAYS), axis=0).T
    gaits = measure_gaits(character, np.tile(WAYS, len(_INPUTS)), sticks, 5, walk=walk, sprint=sprint)
    slides, facings = (values.reshape(len(_INPUTS), -1).max(axis=0) for values in (gaits.slides, gaits.facings))
    return " | ".join(f"{slide:.1%}, {facing:.0f}°" for slide, facing in zip(slides, facings, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="a model and its further animation files")
    files = parser.parse_args().files
    print("| Degrees to the left |", " | ".join(f"{way:.0f}" for way in np.degrees(WAYS)), "|")
    with blender("this benchmark"):
        import bpy

        for name, paths in ({files[0].stem: files} if files else _PACKS).items():
            bpy.ops.wm.read_homefile(use_empty=True)
            print(
                f"| {name} | {row(build_asset(with_locomotion(read_takes(paths), Report()), AUTOMATIC))} |", flush=True
            )
