"""Ids, names and the entries of menus that change."""

import uuid
from collections.abc import Iterable
from typing import Any

_shown: dict[tuple[Any, ...], tuple[Any, ...]] = {}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def kept_items(items: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Blender reads an enum callback's strings after it returns, so Python must keep them alive."""
    return [_shown.setdefault(item, item) for item in items]
