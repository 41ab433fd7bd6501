"""Names that differ from each other, and names in messages."""

import re
from collections.abc import Container, Iterable, Sequence


def unique_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first free one of "name 2", "name 3"..."""
    stem, number = re.sub(r" \d+$", "", name), 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with a number after those that repeat an earlier one."""
    names = list(names)
    taken = set(names)
    given: dict[str, None] = {}
    for name in names:
        free, number = name, 0
        while free in given or (number and free in taken):
            number += 1
            free = f"{name}.{number:03}"
        given[free] = None
    return tuple(given)


def listed(names: Sequence[str], most: int = 5) -> str:
    """For a message: 'a', 'b' and 3 more."""
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
