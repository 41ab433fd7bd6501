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
_START = 1.03


def hills(character: Character) -> None:
    settings = character.locomotion
    without = build_asset(replace(character, locomotion=replace(settings, ik=replace(settings.ik, ground=False))))
    hips, toes = character.asset.ik.body.hips, character.asset.ik.body.toes
    for gait, run in (("walk", 2.1), ("run", 4.5)):
        course = {"metres": 2 * run + 3.6, "walk": gait == "walk"}
        level = walk_over(character, terrain.level(), **course)
        print(f"{character.name}, {gait}, level: still soles {_misses(level.gaps[level.still])}")
        for name, shape in (("ramp", terrain.ramp), ("stairs", terrain.stairs)):
            walkers = {"": character} | ({", no ground IK": without} if (gait, name) == ("walk", "stairs") else {})
            for label, walker in walkers.items():
                walk = walk_over(walker, shape(run, start=_START, top=2.0), **course)
                if walk.gaps.shape != level.gaps.shape:
                    print(f"{character.name}, {gait}, {name}{label}: held up by a riser. Raise its step height.")
                    continue
                flanks = np.abs(np.abs(walk.joints[:, toes, 1] + _START + run + 1) - 1 - run / 2) < run / 2
                shifts = np.abs(np.diff(walk.joints[..., 2] - level.joints[..., 2], axis=0))
                print(
                    f"{character.name}, {gait}, {name}{label}: still soles {_misses(walk.gaps[level.still & flanks])}, "
                    f"soles with contact {_misses(walk.gaps[walk.planted & flanks])}; "
                    f"deepest foot {-100 * walk.gaps[flanks].min():.1f} cm; in a tick the ground moves the hips up to "
                    f"{100 * shifts[:, hips].max():.1f} cm and a toe {100 * shifts[:, toes].max():.1f} cm"
                )


def _misses(gaps: np.ndarray) -> str:
    if not gaps.size:
        return "none"
    return f"{np.mean(np.abs(gaps) <= _TARGET):.0%} within 2 cm (worst {100 * np.abs(gaps).max():.1f} cm)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="exports made with --locomotion (default: the sample)")
    for path in parser.parse_args().models or [None]:
        hills(load_character(path) if path else build_asset(with_locomotion(sample_character(), Report()), AUTOMATIC))


if __name__ == "__main__":
    main()
