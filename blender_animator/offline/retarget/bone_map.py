"""Pairs the bones of two skeletons by name."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...model.arrays import Ints


def match_bones(wanted: Sequence[str], offered: Sequence[str]) -> Ints:
    """For each wanted name, the place of the offered one that means the same bone, or -1.

    Exact names pair first. The rest may differ in namespace, letter case, punctuation and a prefix that most of one
    skeleton's bones share, as long as that leaves no doubt.
    """
    pairs = np.full(len(wanted), -1)
    theirs = _spellings(offered)
    for ours_level, theirs_level in ((0, 0), (1, 1), (2, 1), (1, 2), (2, 2)):
        free = _unique(theirs[theirs_level], set(pairs.tolist()))
        for key, place in _unique(_spellings(wanted)[ours_level], set(np.flatnonzero(pairs >= 0).tolist())).items():
            pairs[place] = free.get(key, -1)
    return pairs


def _spellings(names: Sequence[str]) -> list[Sequence[str]]:
    plain = [re.sub(r"[\W_]", "", re.split(r"[:|]", name)[-1]).casefold() for name in names]
    starts = Counter(name[:length] for name in plain for length in range(3, len(name) + 1))
    prefix = max((start for start, count in starts.items() if count > max(0.7 * len(names), 1)), key=len, default="")
    return [names, plain, [name.removeprefix(prefix) for name in plain]]


def _unique(keys: Sequence[str], taken: set[int]) -> dict[str, int]:
    counts = Counter(key for place, key in enumerate(keys) if place not in taken)
    return {key: place for place, key in enumerate(keys) if place not in taken and key and counts[key] == 1}
