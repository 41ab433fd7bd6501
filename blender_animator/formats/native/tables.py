"""Nested dataclasses as named arrays, one for each field, as model/columns.py annotates them.

A field's array has a row for each record, and is named by the path of fields that leads to it. The items of all
records' lists are end to end, and the array PATH.starts says where each record's begin. An optional value is a list of
one item or none. Reading checks every type, count, index and range.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from ...model.columns import Column, Shared
from .container import TYPES, Contents, Damage

Lists = tuple[str, ...]  # the paths of the lists that something is inside, outermost first

_SCALARS = {float: "f64", int: "i32", bool: "u8", str: "u32"}


@dataclass(frozen=True)
class Values:
    """An array of the file. `kind` is what each row becomes: a scalar type, an Enum, or a row of an ndarray."""

    path: str
    inside: Lists
    kind: Any
    column: Column


@dataclass(frozen=True)
class Items:
    """A list. `made` is tuple, np.ndarray, or None for an optional value."""

    path: str
    inside: Lists
    item: "Node"
    made: Any
    column: Column


@dataclass(frozen=True)
class Record:
    cls: type
    members: dict[str, "Node"] = field(default_factory=dict)


Node = Values | Items | Record | Shared


@cache
def schema_of(cls: type) -> Node:
    return _node(cls, "", (), Column())


def parts_of(node: Node) -> Iterator[Values | Items]:
    """In the order of the file."""
    if isinstance(node, Values | Items):
        yield node
    for inner in [node.item] if isinstance(node, Items) else node.members.values() if isinstance(node, Record) else ():
        yield from parts_of(inner)


def _node(hint: Any, path: str, inside: Lists, column: Column) -> Node:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return arguments[1] if isinstance(arguments[1], Shared) else _node(arguments[0], path, inside, arguments[1])
    if origin in (Union, UnionType) and NoneType in arguments:
        return Items(path, inside, _node(arguments[0], path, (*inside, path), Column()), None, column)
    if origin is tuple and arguments[-1] is Ellipsis:
        return Items(path, inside, _node(arguments[0], path, (*inside, path), Column()), tuple, column)
    if origin is tuple:
        item = _node(arguments[0], path, inside, column)
        assert isinstance(item, Values)
        return replace(item, column=replace(item.column, shape=(len(arguments),)))
    if column.type:
        return Items(path, inside, Values(path, (*inside, path), np.ndarray, column), np.ndarray, column)
    if isinstance(hint, type) and is_dataclass(hint):
        hints, prefix = get_type_hints(hint, include_extras=True), f"{path}." * bool(path)
        return Record(hint, {f.name: _node(hints[f.name], prefix + f.name, inside, Column()) for f in fields(hint)})
    if hint is bool or issubclass(hint, Enum):
        return Values(path, inside, hint, Column("u8", most=1 if hint is bool else len(hint) - 1))
    return Values(path, inside, hint, replace(column, type=_SCALARS[hint]))


def to_tables(root: Any) -> Contents:
    arrays: dict[str, np.ndarray] = {}
    strings = {"": 0}

    def add(node: Node, values: Sequence[Any]) -> None:
        if isinstance(node, Record):
            for name, member in node.members.items():
                add(member, [getattr(value, name) for value in values])
        elif isinstance(node, Items):
            lists = values if node.made else [() if value is None else (value,) for value in values]
            if not node.column.per and any(map(len, lists)):
                arrays[f"{node.path}.starts"] = np.cumsum([0, *map(len, lists)]).astype("<u4")[:, None]
            add(node.item, lists if node.made is np.ndarray else [item for items in lists for item in items])
        elif isinstance(node, Values) and values:
            rows = np.concatenate(values) if node.kind is np.ndarray else np.array(_numbers(node.kind, values, strings))
            arrays[node.path] = rows.astype(TYPES[node.column.type]).reshape(len(rows), math.prod(node.column.shape))

    add(schema_of(root.__class__), [root])
    return Contents(arrays, list(strings))


def _numbers(kind: Any, values: Sequence[Any], strings: dict[str, int]) -> Sequence[Any]:
    if kind is str:
        return [strings.setdefault(text, len(strings)) for text in values]
    return list(map(list(kind).index, values)) if issubclass(kind, Enum) else values


def from_tables(cls: Any, contents: Contents) -> Any:
    """Raises Damage. Arrays that `cls` doesn't name are skipped."""
    reader, root = _Reader(contents, cls), schema_of(cls)
    assert isinstance(root, Record)
    for name, member in root.members.items():
        (reader.top[name],) = reader.read(member, 1)
    for node, places in reader.indices:
        if (places.max(axis=1) >= reader.lengths(node.column.index, node)).any():
            raise Damage(f"'{node.path}' points past the end of '{list_named(cls, node.column.index, node.path).path}'")
    return cls(**reader.top)


@cache
def list_named(cls: type, name: str, seen_from: str) -> Items:
    """The list `name` of the nearest record round the field at `seen_from` that has one."""
    steps = seen_from.split(".")
    paths = (".".join([*steps[:count], name]) for count in reversed(range(len(steps))))
    return next(_lists_of(cls)[path] for path in paths if path in _lists_of(cls))


@cache
def _lists_of(cls: type) -> dict[str, Items]:
    return {node.path: node for node in parts_of(schema_of(cls)) if isinstance(node, Items)}


class _Reader:
    def __init__(self, contents: Contents, cls: type) -> None:
        self._contents, self._cls = contents, cls
        self._starts: dict[str, np.ndarray] = {}
        self._longest = max(map(len, contents.arrays.values()), default=0)
        self.top: dict[str, Any] = {}
        self.indices: list[tuple[Values, np.ndarray]] = []  # checked last, since they may point forward

    def read(self, node: Node, count: int) -> Any:
        """A value for each of `count` records."""
        if isinstance(node, Shared):
            return [self.top[node.name]] * count
        if isinstance(node, Values):
            return self._values(node, count)
        if isinstance(node, Record):
            return list(map(node.cls, *(self.read(member, count) for member in node.members.values())))
        starts = self._read_starts(node, count)
        items = self.read(node.item, starts[-1]) if count else []
        if node.made is None:
            return [items[start] if end > start else None for start, end in pairwise(starts)]
        items = tuple(items) if node.made is tuple else items
        return [items[start:end] for start, end in pairwise(starts)]

    def lengths(self, name: str, node: Values | Items) -> np.ndarray:
        """For each record that holds `node`, the length of the list `name` that goes with it."""
        target = list_named(self._cls, name, node.path)
        shared = [path for path in target.inside if path in node.inside]
        owners = int(self._starts[shared[-1]][-1]) if shared else 1
        theirs, ours = (
            self._counts(owners, lists[len(shared) :]) for lists in ((*target.inside, target.path), node.inside)
        )
        return theirs.repeat(ours)

    def _counts(self, owners: int, lists: Lists) -> np.ndarray:
        starts = np.arange(owners + 1)
        for path in lists:
            starts = self._starts[path][starts] if path in self._starts else np.zeros_like(starts)
        return starts[1:] - starts[:-1]

    def _read_starts(self, node: Items, count: int) -> list[int]:
        name = f"{node.path}.starts"
        starts = np.zeros(count + 1, np.int64)
        if node.column.per:
            np.cumsum(self.lengths(node.column.per, node), out=starts[1:])
        elif name in self._contents.arrays:
            starts[:] = self._array(name, Column("u32"), count + 1)[:, 0]
        self._starts[node.path], bounds = starts, starts.tolist()
        counts = [end - start for start, end in pairwise(bounds)]
        if (
            bounds[0]
            or min(counts, default=1) < node.column.fewest
            or (node.made is None and max(counts, default=0) > 1)
        ):
            raise Damage(f"'{node.path}' has a list of a wrong length")
        if bounds[-1] > self._longest:
            raise Damage(f"'{node.path}' has more items than the file holds")
        return bounds

    def _values(self, node: Values, count: int) -> Any:
        column, kind = node.column, node.kind
        rows = self._array(node.path, column, count)
        if count:
            least = (-1 if column.least == -1 else 0) if column.index else column.least
            most = len(self._contents.strings) - 1 if kind is str else column.most
            if not least <= rows.min().item() <= rows.max().item() <= most:  # NaN fails too
                raise Damage(f"'{node.path}' holds a number that is out of range")
            if column.index:
                self.indices.append((node, rows))
        rows = rows.reshape(count, *column.shape)
        if kind is np.ndarray:
            return rows
        if column.shape:
            return list(map(tuple, rows.tolist()))
        choices = self._contents.strings if kind is str else (False, True) if kind is bool else None
        choices = list(kind) if issubclass(kind, Enum) else choices
        return [choices[number] for number in rows.tolist()] if choices else rows.tolist()

    def _array(self, name: str, column: Column, rows: int) -> np.ndarray:
        shape, array = (rows, math.prod(column.shape)), self._contents.arrays.get(name)
        if array is None and not rows:
            return np.zeros(shape, TYPES[column.type])
        if array is None:
            raise Damage(f"it has no array '{name}'")
        if (array.shape, array.dtype) != (shape, TYPES[column.type]):
            raise Damage(f"'{name}' is not {shape[0]:,} x {shape[1]} of {column.type}")
        return array
