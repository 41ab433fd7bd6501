"""`python -m devtools.runtime_arrays` writes the manual's list of the runtime file's arrays from the annotations."""

import inspect
import math
import re
from collections.abc import Iterator
from enum import Enum
from textwrap import fill

from blender_animator.formats.native.runtime_file import RuntimeFile
from blender_animator.formats.native.tables import Items, Node, Record, Values, list_named, schema_of
from blender_animator.model.columns import LARGEST
from blender_animator.model.locomotion import LOCOMOTION_VALUES

from . import ROOT

PAGE = ROOT / "docs" / "runtime-arrays.md"
_HEAD = """# The runtime file's arrays

[The runtime file](runtime-file.md#records-and-lists) explains the terms. `python -m devtools.runtime_arrays` makes this
page from the code. An array's name is its heading's, a dot, and its own.
"""


def page() -> str:
    root = schema_of(RuntimeFile)
    assert isinstance(root, Record)
    values = ", ".join(f"{place} `{value.name}`" for place, value in enumerate(LOCOMOTION_VALUES))
    return _HEAD + "".join(_sections(root, "", {})) + f"\n## Locomotion values\n\n{fill(values, 120)}.\n"


def _sections(record: Record, path: str, shown: dict[type, str]) -> Iterator[str]:
    title = f"\n## `{path}`\n\n" if path else "\n## At the top\n\n"
    if record.cls in shown:
        yield f"{title}As `{shown[record.cls]}`.\n"
        return
    shown[record.cls] = path
    summary = record.cls.__doc__ or ""
    if path and not summary.startswith(record.cls.__name__):  # dataclasses make one up
        title += summary.splitlines()[0] + "\n\n"
    rows = [
        f"| `{name}` | {_type_of(node)} | {'; '.join(filter(None, [_comment(record.cls, name), *_rules(node)]))} |\n"
        for name, node in record.members.items()
        if isinstance(node, Values | Items)
    ]
    if rows:
        yield f"{title}| Name | Type | Holds |\n| --- | --- | --- |\n{''.join(rows)}"
    for name, node in record.members.items():
        if isinstance(inner := node.item if isinstance(node, Items) else node, Record):
            yield from _sections(inner, f"{path}.{name}".lstrip("."), shown)


def _type_of(node: Node) -> str:
    if isinstance(node, Items):
        return f"{'list of' if node.made else 'optional'} {_type_of(node.item)}"
    if not isinstance(node, Values):
        return "records"
    name = {str: "string", bool: "bool"}.get(node.kind, node.column.type)
    return " x ".join([*map(str, node.column.shape), name])


def _rules(node: Node) -> Iterator[str]:
    if isinstance(node, Items):
        if node.column.per:
            yield f"one for each of `{list_named(RuntimeFile, node.column.per, node.path).path}`"
        if node.column.fewest:
            yield f"at least {node.column.fewest}"
        yield from _rules(node.item)
    elif isinstance(node, Values) and node.column.index:
        yield f"index into `{list_named(RuntimeFile, node.column.index, node.path).path}`" + ", or -1" * (
            node.column.least == -1
        )
    elif isinstance(node, Values) and issubclass(node.kind, Enum):
        yield ", ".join(f"{place} {member.name.lower()}" for place, member in enumerate(node.kind))
    elif isinstance(node, Values) and node.kind is not bool:
        least, most = node.column.least, node.column.most
        bounds = [f"from {least:.9g}" * (least != -LARGEST), f"up to {most:.9g}" * (most != LARGEST)]
        yield "above 0" if math.isclose(least, 1 / LARGEST) else " ".join(filter(None, bounds))


def _comment(cls: type, name: str) -> str:
    found = (re.search(rf"^    {name}:.*?(?:  # (.*))?$", inspect.getsource(it), re.M) for it in cls.__mro__[:-1])
    return next((match[1] for match in found if match and match[1]), "")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
