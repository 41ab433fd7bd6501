"""Searches 50,000 poses for 1,000 queries, against one float32 matrix product and argmin. Also steps a crowd."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from blender_animator.model.arrays import Floats
from blender_animator.model.character import Character
from blender_animator.model.locomotion import ClipRange, Database
from blender_animator.offline.asset import build_asset
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.matching.search import PoseIndex
from blender_animator.runtime.locomotion.movement.steering import Wanderer

from .support.locomotion_takes import takes_from_command_line

POSES, QUERIES = 50_000, 1_000


def enlarged(character: Character) -> Character:
    """The takes mirrored and re-timed until they have enough poses. Every row searches them all."""
    copies = -(-POSES // (2 * sum(clip.frames for clip in character.clips))) + 1
    clips = tuple(
        replace(clip, name=f"{clip.name} x{pace}", keys=clip.sample(np.arange(0, clip.seconds, pace / clip.rate)))
        for pace in np.linspace(0.85, 1.15, copies)
        for clip in character.clips
    )
    database = Database("All", tuple(ClipRange(clip.name, mirror=True) for clip in clips))
    chooser = replace(character.locomotion.chooser, rows=(), fallback=())
    return replace(
        character, clips=clips, locomotion=replace(character.locomotion, databases=(database,), chooser=chooser)
    )


def wander(character: Character, count: int, seconds: float) -> tuple[Locomotion, float]:
    """Half walk and half run. Returns the crowd, and the seconds that a step of 1/30 s took."""
    crowd, wanderer = Locomotion(character, count), Wanderer(count, np.zeros(2), 20)
    crowd.controller.set_input(walk=np.arange(count) % 2)
    start = time.perf_counter()
    for _ in range(round(30 * seconds)):
        crowd.controller.set_input(move=wanderer.moves(crowd.controller.snapshot, 1 / 30))
        crowd.step(1 / 30)
    return crowd, (time.perf_counter() - start) / round(30 * seconds)


def fastest(*works: Callable[[], object]) -> list[float]:
    """The best of several turns each, taken alternately."""
    times = np.zeros((9, len(works)))
    for turn, place in np.ndindex(times.shape):
        start = time.perf_counter()
        works[place]()
        times[turn, place] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def compare(name: str, index: PoseIndex, queries: Floats) -> None:
    rows = index.rows
    table = np.ascontiguousarray(np.column_stack([-2 * rows, (rows**2).sum(axis=1)]).T)
    extended = np.column_stack([queries, np.ones(len(queries), np.float32)])
    ours, plain = fastest(lambda: index.nearest(queries), lambda: (extended @ table).argmin(axis=1))
    tracemalloc.start()
    _, costs = index.nearest(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    exact = np.array([((rows - query) ** 2).sum(axis=1, dtype=float).min() for query in queries])
    print(
        f"{name}: {1e3 * ours:.1f} ms against {1e3 * plain:.1f} ms, {plain / ours:.1f}x; target 3x. Costs differ by "
        f"at most {np.abs(costs - exact).max():.1e} (median cost {np.median(exact):.2f}). "
        f"Peak {peak / 2**20:.1f} MiB against {4 * len(rows) * len(queries) / 2**20:.0f} MiB"
    )


def main() -> None:
    character, random = takes_from_command_line(__doc__), np.random.default_rng(0)
    crowd, _ = wander(build_asset(enlarged(character)), QUERIES, 4)
    ((_, driver),) = crowd.animator.drivers.by_state.values()
    rows = driver.database.features.rows
    index = PoseIndex(rows[np.sort(random.choice(len(rows), POSES, replace=False))])
    start = time.perf_counter()
    index.nearest(rows[:QUERIES])
    print(f"Indexed {POSES:,} poses of {rows.shape[1]} features in {time.perf_counter() - start:.2f} s")
    compare("Queries of a wandering crowd", index, driver.queries(np.arange(QUERIES)))
    noise = random.normal(0, 0.3, (QUERIES, rows.shape[1])).astype(np.float32)
    compare("Poses with noise of 0.3 deviations", index, rows[random.choice(len(rows), QUERIES)] + noise)
    for count in (1, 100, 1000):
        print(f"A crowd of {count}: {1e3 * wander(character, count, 3)[1]:.1f} ms a step")


if __name__ == "__main__":
    main()
