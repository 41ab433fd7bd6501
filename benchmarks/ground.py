"""How far planted soles are from 30 degree ramps and 17 cm stairs, up and down, measured on the skin."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from blender_animator.formats import load_character
from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.sample.character import sample_character
from tests.support import terrain
from tests.support.soles import walk_over

_TARGET = 0.02


def hills(character: Character) -> None:
    settings = character.locomotion
    without = build_asset(replace(character, locomotion=replace(settings, ik=replace(settings.ik, ground=False))))
    for gait, run in (("walk", 2.1), ("run", 4.5)):
        for name, shape in (("ramp", terrain.ramp), ("stairs", terrain.stairs)):
            hill, hips = shape(run, start=1.03), character.asset.ik.body.hips
            walkers = {"": character} | ({", no ground IK": without} if (gait, name) == ("walk", "stairs") else {})
            for label, walker in walkers.items():
                walk = walk_over(walker, hill, 2 * run + 3.6, walk=gait == "walk")
                misses = np.abs(walk.gaps[walk.planted])
                print(
                    f"{character.name}, {gait}, {name}{label}: {np.mean(misses <= _TARGET):.0%} of planted soles "
                    f"within 2 cm, median {100 * np.median(misses):.1f} cm, worst {100 * misses.max():.1f} cm; "
                    f"hips move up to {100 * np.abs(np.diff(walk.joints[:, hips, 2])).max():.1f} cm a tick"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="exports made with --locomotion (default: the sample)")
    for path in parser.parse_args().models or [None]:
        hills(load_character(path) if path else build_asset(with_locomotion(sample_character(), Report()), AUTOMATIC))


if __name__ == "__main__":
    main()
