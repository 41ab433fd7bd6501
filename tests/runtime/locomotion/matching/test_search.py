import tracemalloc

import numpy as np
import pytest

from blender_animator.runtime.locomotion.matching.search import PoseIndex


def rows_of(kind, random, count=6000):
    return {
        "paths": np.cumsum(random.normal(0, 0.1, (count, 12)), axis=0) % 3,
        "noise": random.normal(size=(count, 12)),
        "repeats": np.repeat(random.normal(size=(3, 12)), count // 3, axis=0),
        "identical": np.ones((count, 12)),
    }[kind].astype(np.float32)


@pytest.mark.parametrize("kind", ["paths", "noise", "repeats", "identical"])
@pytest.mark.parametrize("count", [1, 400])
def test_costs_are_those_of_brute_force(kind, count):
    random = np.random.default_rng(0)
    rows = rows_of(kind, random)
    spread = random.choice([0, 0.1, 1, 10], (count, 1))
    queries = (rows[random.choice(len(rows), count)] + spread * random.normal(size=(count, 12))).astype(np.float32)
    found, costs = PoseIndex(rows).nearest(queries)
    wide, asked = rows.astype(float), queries.astype(float)
    exact = (asked**2).sum(axis=1)[:, None] - 2 * asked @ wide.T + (wide**2).sum(axis=1)
    least = exact.min(axis=1)
    assert costs == pytest.approx(least, rel=1e-9, abs=1e-9)
    assert found.tolist() == (exact <= (least + 1e-4 * (1 + least))[:, None]).argmax(axis=1).tolist()


def test_the_first_of_two_mirror_images_wins_in_a_crowd_of_any_size():
    random = np.random.default_rng(0)
    rows = rows_of("paths", random) - 1.5
    index = PoseIndex(np.concatenate([rows, rows * np.where(np.arange(12) < 4, -1, 1)]))
    queries = (rows[::3] + random.normal(0, 0.1, (2000, 12))) * (np.arange(12) >= 4)
    found, _ = index.nearest(queries)
    assert found.max() < len(rows)
    assert found[:50].tolist() == [index.nearest(query[None])[0][0] for query in queries[:50]]


def test_memory_does_not_grow_with_rows_times_queries():
    rows = rows_of("noise", np.random.default_rng(0), 10_000)
    index = PoseIndex(rows)
    tracemalloc.start()
    index.nearest(rows[:8000] + 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * 4 * 10_000 * 8000
