"""Names that differ from each other, and names in messages."""

import re
from collections.abc import Callable, Container, Iterable, Sequence


def unique_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first free one of "name 2", "name 3"..."""
    stem, number = re.sub(r" \d+$", "", name), 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def distinct_names(
    wanted: Iterable[str], joint: str = " ", taken: Iterable[str] = (), key: Callable[[str], str] = str
) -> list[str]:
    """Number repeats, and names in `taken`, from 2 on. Names count as the same where their `key` is."""
    return _numbered(list(wanted), lambda repeat: f"{joint}{repeat + 1}", taken, key)


def distinct_as_blender(wanted: Iterable[str]) -> tuple[str, ...]:
    """Number repeats as Blender does: Arm, Arm.001."""
    return tuple(_numbered(list(wanted), ".{:03}".format, (), str))


def _numbered(
    wanted: Sequence[str], suffix_of: Callable[[int], str], taken: Iterable[str], key_of: Callable[[str], str]
) -> list[str]:
    """A name that occurs once never changes: a number skips those that a later name has."""
    keys, used = list(map(key_of, wanted)), set(map(key_of, taken))
    reserved, repeats, names = set(keys) | used, dict.fromkeys(keys, 0), []
    for name, key in zip(wanted, keys, strict=True):
        suffix = ""
        while key + suffix in (reserved if suffix else used):
            repeats[key] += 1
            suffix = suffix_of(repeats[key])
        used.add(key + suffix)
        reserved.add(key + suffix)
        names.append(name + suffix)
    return names


def counted(count: int, noun: str) -> str:
    """For a message: 1 clip, 2 clips."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """For a message: 'a', 'b' and 3 more."""
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def sized(count: int) -> str:
    """For a message, from bytes: 250 kB, 1.5 MB."""
    return f"{count / 1e3:.3g} kB" if count < 999_500 else f"{count / 1e6:,.{int(count < 1e8)}f} MB"


def plain_function(name: str) -> str:
    """An event's `Script::Method`, without the `class` or `struct` that the classic engine needs before it."""
    return "::".join(part.strip() for part in re.sub(r"^\s*(?:class|struct)\s+", "", name).split("::"))
