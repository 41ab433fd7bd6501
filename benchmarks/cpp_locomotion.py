"""Motion matching in C++: the search against a SIMD scan, and whole steps against the Python runtime."""

import sys
import time
from pathlib import Path

import numpy as np

from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.model.character import Character
from blender_animator.offline.asset import build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.movement.steering import Wanderer

from .cpp_runtime import OUT, built, measured, write_arrays
from .locomotion_search import POSES, QUERIES, enlarged, wander
from .support.locomotion_takes import takes_from_command_line


def write_search(character: Character) -> None:
    """The queries are those of a wandering crowd."""
    crowd, _ = wander(build_asset(enlarged(character)), QUERIES, 3)
    ((_, driver),) = crowd.animator.drivers.by_state.values()
    rows, queries = driver.database.features.rows, np.pad(driver.queries(np.arange(QUERIES)), ((0, 0), (0, 1)))
    rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), POSES, replace=False))]
    write_arrays(OUT / "search", np.array([rows.shape[1]], "<u8"), rows.astype("<f4"), queries.astype("<f4"))


def search(programs: dict[str, Path]) -> bool:
    print(f"A search of {POSES:,} poses")
    ratios = []
    for name, program in programs.items():
        took = measured(program, "search")
        ratios.append(took["scan"] / took["tree"])
        print(
            f"  {name}: {took['tree'] * 1e6:.1f} µs against a scan's {took['scan'] * 1e6:.0f} µs, "
            f"{ratios[-1]:.1f} times faster (target 5). Indexing took {took['index'] * 1e3:.0f} ms"
        )
    return min(ratios) >= 5


def steps(programs: dict[str, Path], character: Character, count: int, seconds: int, target: int) -> bool:
    """Both get the same input. Half walk and half run."""
    crowd, wanderer, moves, times = Locomotion(character, count), Wanderer(count, np.zeros(2), 20), [], []
    crowd.controller.set_input(walk=np.arange(count) % 2)
    for _ in range(30 * seconds):
        moves.append(wanderer.moves(crowd.controller.snapshot, 1 / 30))
        start = time.process_time()
        crowd.controller.set_input(move=moves[-1])
        crowd.step(1 / 30)
        crowd.animator.skin_matrices()
        times.append(time.process_time() - start)
    write_arrays(OUT / "steps", encode_runtime_file(character), np.array([count], "<u8"), np.array(moves))
    python = float(np.mean(times[len(times) // 2 :]))
    print(f"A step with its poses, for {count:,}: {python * 1e3:.2f} ms in Python")
    took = {name: measured(program, "steps")["step"] for name, program in programs.items()}
    for name, own in took.items():
        print(f"  {name}: {own * 1e3:.4f} ms, {python / own:.1f} times faster (target {target})")
    return python / max(took.values()) >= target


def main() -> bool:
    character = takes_from_command_line(__doc__)
    programs = {name: built(name).with_name("matching") for name in ("SSE2", "AVX2")}
    write_search(character)
    return all([search(programs), steps(programs, character, 1000, 4, 3), steps(programs, character, 1, 20, 100)])


if __name__ == "__main__":
    sys.exit(not main())
