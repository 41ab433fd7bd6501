"""Ids, names and the entries of menus that change."""

import re
import uuid
from collections.abc import Iterable
from typing import Any

_WORD = re.compile(r"\d*[A-Z]?[a-z]+|\d*[A-Z]+(?![a-z])|[^\W\d_]+")
_shown: dict[tuple[Any, ...], tuple[Any, ...]] = {}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def name_words(name: str) -> list[str]:
    """Of an action's name, without the rig's that an importer put before a bar."""
    return _WORD.findall(name.rpartition("|")[2])


def kept_items(items: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Blender reads an enum callback's strings after it returns, so Python must keep them alive."""
    return [_shown.setdefault(item, item) for item in items]
