"""Ids, names and the entries of menus that change."""

import re
import uuid
from collections.abc import Container, Iterable
from typing import Any

_shown: dict[tuple[Any, ...], tuple[Any, ...]] = {}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def unique_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first free one of "name 2", "name 3"..."""
    stem, number = re.sub(r" \d+$", "", name), 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def kept_items(items: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Blender reads an enum callback's strings after it returns, so Python must keep them alive."""
    return [_shown.setdefault(item, item) for item in items]
