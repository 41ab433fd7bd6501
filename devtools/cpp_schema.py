"""`python -m devtools.cpp_schema` writes the C++ runtime's records and its loader's table from the annotations."""

import math
from collections.abc import Iterator
from enum import Enum

from blender_animator.formats.native.runtime_file import VERSION, RuntimeFile
from blender_animator.formats.native.tables import Items, Node, Record, Values, list_named, parts_of, schema_of
from blender_animator.model.locomotion import LOCOMOTION_VALUES

from . import ROOT

FOLDER = ROOT / "cpp" / "src"
_HEAD = "// Made by `python -m devtools.cpp_schema` from the Python types of the same names. Don't edit it.\n"
_NUMBERS = {"u8": "uint8_t", "u16": "uint16_t", "i32": "int32_t", "u32": "uint32_t", "f32": "float", "f64": "double"}
_KEYWORDS = {"auto", "bool", "default", "float", "int", "switch"}


def sources() -> dict[str, str]:
    """By file name."""
    root = schema_of(RuntimeFile)
    assert isinstance(root, Record)
    values = _enum("LocomotionValue", [value.name for value in LOCOMOTION_VALUES])
    types = "\n".join([values, *dict.fromkeys(_declarations(root))])
    header = (
        f'{_HEAD}// clang-format off\n#pragma once\n\n#include "support.h"\n\nnamespace blender_animator::file {{\n\n'
        f"constexpr uint32_t kVersion = {VERSION};\n\n{types}\n}}  // namespace blender_animator::file\n"
    )
    lists = {node.path: place for place, node in enumerate(parts_of(root)) if isinstance(node, Items)}
    places = {path: place + 1 for path, place in lists.items()}  # the file itself is the first
    rows = [
        'list("", 0, 0, Holds::records, sizeof(RuntimeFile), 0, 0, false),',
        *_rows(root, "RuntimeFile", "", places),
    ]
    return {"schema.h": header, "schema.inc": _HEAD + "\n".join(rows) + "\n"}


def _name(name: str) -> str:
    return f"{name}_" if name in _KEYWORDS else name


def _enum(name: str, members: list[str]) -> str:
    return f"enum class {name} : uint8_t {{\n" + "".join(f"    {_name(member)},\n" for member in members) + "};\n"


def _declarations(node: Node) -> Iterator[str]:
    if isinstance(node, Items):
        yield from _declarations(node.item)
    elif isinstance(node, Values) and issubclass(node.kind, Enum):
        yield _enum(node.kind.__name__, [member.name.lower() for member in node.kind])
    elif isinstance(node, Record):
        members = _stored(node)
        for member in members.values():
            yield from _declarations(member)
        lines = "".join(f"    {_type(member)} {name};\n" for name, member in members.items())
        yield f"struct {node.cls.__name__} {{\n{lines}}};\n"


def _stored(record: Record) -> dict[str, Node]:
    return {_name(name): node for name, node in record.members.items() if isinstance(node, Values | Items | Record)}


def _type(node: Node) -> str:
    if isinstance(node, Record):
        return node.cls.__name__
    if isinstance(node, Items):
        return f"{'List' if node.made else 'Optional'}<{_type(node.item)}>"
    assert isinstance(node, Values)
    name = {str: "String", bool: "bool"}.get(node.kind, _NUMBERS[node.column.type])
    name = node.kind.__name__ if issubclass(node.kind, Enum) else name
    return f"Row<{name}, {math.prod(node.column.shape)}>" if node.column.shape else name


def _rows(node: Node, owner: str, member: str, places: dict[str, int]) -> Iterator[str]:
    """In the order of `parts_of`. `member` leads from a record of the type `owner` to the node."""
    if isinstance(node, Record):
        for name, inner in _stored(node).items():
            yield from _rows(inner, owner, f"{member}.{name}".lstrip("."), places)
        return
    assert isinstance(node, Values | Items)
    column, offset = node.column, f"offsetof({owner}, {member})" if member else "0"
    start = f'"{node.path}", {places[node.inside[-1]] if node.inside else 0}, {offset}'
    linked = column.per if isinstance(node, Items) else column.index
    link = places[list_named(RuntimeFile, linked, node.path).path] if linked else 0
    if isinstance(node, Items):
        holds = "numbers" if isinstance(node.item, Values) and node.item.kind is not str else "records"
        rest = f"sizeof({_type(node.item)}), {link}, {column.fewest}, {str(node.made is None).lower()}"
        yield f"list({start}, Holds::{holds}, {rest}),"
        yield from _rows(node.item, _type(node.item), "", places)
    else:
        least = (-1 if column.least == -1 else 0) if column.index else column.least
        bounds = ", ".join(repr(bound).replace("inf", "kInfinity") for bound in (least, column.most))
        kind = "string" if node.kind is str else column.type
        yield f"values({start}, Type::{kind}, {math.prod(column.shape)}, {link}, {bounds}),"


if __name__ == "__main__":
    for file, text in sources().items():
        (FOLDER / file).write_text(text, encoding="utf-8", newline="\n")
