"""Spreads array work over a few cores. A large crowd waits for memory, and one core can ask for only so much."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

_MOST_THREADS = 3  # more would only queue for Python's lock
_LEAST_ITEMS = 16_000  # a thread


def in_parts(count: int, work: Callable[[slice], object]) -> None:
    """Call `work` on slices that cover `count` items, and wait. The calls may overlap, so each must keep to its own."""
    parts = min(count // _LEAST_ITEMS, _MOST_THREADS, _cores())
    if parts < 2:
        work(slice(None))
        return
    first, *others = (slice(count * part // parts, count * (part + 1) // parts) for part in range(parts))
    futures = [_pool(os.getpid()).submit(work, part) for part in others]
    try:
        work(first)
    finally:
        wait(futures)
    for future in futures:
        future.result()


@cache
def _cores() -> int:
    return os.cpu_count() or 1


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="crowd")
