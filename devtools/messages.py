"""Every text that the interface shows. `python -m devtools.messages ko_KR` updates that catalogue from them."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import ROOT

Message = tuple[str, str]  # translation context, English

_PACKAGE = ROOT / "blender_animator"
_INTERFACE = ("panels", "operators", "editor")
_PROBLEMS = ("problem.py", "problems.py", "classic_problems.py", "classic_departures.py", "transition_problems.py")
_SHOWN_KEYWORDS = ("text", "placeholder", "heading")
_WORDS = re.compile(r"[A-Z][a-z]*([ ,.:;'].*|[a-z])")  # "Run" and "A bone", but not "RUN" or "NodeFrame"


def messages() -> list[Message]:
    """In the order of the source, so that neighbours on screen are neighbours here. The add-on must be registered."""
    found = [message for cls in _registered_classes() for message in _of_class(cls)]
    for path in sorted(_PACKAGE.rglob("*.py")):
        found += in_source(
            path.read_text(encoding="utf-8"), is_interface=path.relative_to(_PACKAGE).parts[0] in _INTERFACE
        )
    for name in _PROBLEMS:
        found += [
            ("Problem", text) for text in _sentences(ast.parse((_PACKAGE / "offline" / "graph" / name).read_bytes()))
        ]
    found += [("*", text) for text in _listed_on_demand()]
    return [message for message in dict.fromkeys(found) if re.search("[A-Za-z]{2}", message[1])]


def in_source(source: str, is_interface: bool) -> Iterator[Message]:
    """Literals given to pgettext or to a widget. Interface code has labels in tables, so all its words count."""
    for node in _walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "").startswith("pgettext"):
            yield from (("*", text) for text in _literals(node.args[0]))
        elif isinstance(node, ast.keyword) and node.arg in _SHOWN_KEYWORDS:
            yield from (("*", text) for text in _literals(node.value))
        elif is_interface and isinstance(node, ast.Constant):
            yield from (("*", text) for text in _literals(node) if _WORDS.fullmatch(text))


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Depth first. Leaves out refusals, annotations, docstrings and the pieces of f-strings."""
    yield node
    for child in ast.iter_child_nodes(node):
        is_prose = isinstance(child, ast.Constant) and isinstance(node, ast.Expr | ast.JoinedStr)
        if not (is_prose or isinstance(child, ast.Raise) or child is getattr(node, "annotation", None)):
            yield from _walk(child)


def _literals(node: ast.AST) -> list[str]:
    """The strings that an expression may evaluate to."""
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    if isinstance(node, ast.BoolOp):
        return [text for value in node.values for text in _literals(value)]
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def _sentences(tree: ast.AST) -> Iterator[str]:
    """Each string of several words, with {} for the values of an f-string."""
    for node in _walk(tree):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node] * len(_literals(node))
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        if " " in text:
            yield text


def _registered_classes() -> list[Any]:
    import bpy

    def below(cls: type[object]) -> list[type]:
        return [found for child in cls.__subclasses__() for found in (child, *below(child))]

    ours = {cls for cls in below(bpy.types.bpy_struct) if cls.__module__.startswith(_PACKAGE.name)}
    return sorted((cls for cls in ours if "bl_rna" in vars(cls)), key=lambda cls: (cls.__module__, cls.__name__))


def _of_class(cls: Any) -> Iterator[Message]:
    import bpy

    rna = cls.bl_rna
    if issubclass(cls, bpy.types.Operator):
        group, name = cls.bl_idname.split(".")
        rna = getattr(getattr(bpy.ops, group), name).get_rna_type()
    yield "*", getattr(cls, "bl_label", "")
    if issubclass(cls, bpy.types.Operator | bpy.types.Menu | bpy.types.Node | bpy.types.NodeTree):
        yield "*", getattr(cls, "bl_description", None) or cls.__doc__ or ""
    for prop in (prop for prop in rna.properties if prop.is_runtime and not prop.is_hidden):
        for part in (prop, *getattr(prop, "enum_items_static", ())):
            if part.name != prop.identifier:
                yield _section(prop.translation_context), part.name
            yield "*", part.description


def _section(context: str) -> str:
    from blender_animator.scene.translations import OUR_SENSE

    return "*" if context == OUR_SENSE else context


def _listed_on_demand() -> Iterator[str]:
    """Texts that are put together as they are drawn."""
    from blender_animator.model.locomotion import FeatureKind
    from blender_animator.scene.properties.locomotion.chooser import CHOICES

    yield from (label for choices in CHOICES.values() for _, label, _, _ in choices)
    yield from (kind.replace("_", " ").capitalize() for kind in FeatureKind if not kind.startswith("bone"))


def update(path: Path) -> list[Message]:
    """Drops stale entries, and adds and returns empty ones."""
    old = json.loads(path.read_text(encoding="utf-8") if path.exists() else '{"about": "", "messages": {}}')
    new: dict[str, dict[str, str]] = {}
    for context, text in messages():
        new.setdefault(context, {})[text] = old["messages"].get(context, {}).get(text, "")
    written = json.dumps({**old, "messages": dict(sorted(new.items()))}, ensure_ascii=False, indent=1)
    path.write_text(written + "\n", encoding="utf-8", newline="\n")
    return [(context, text) for context, entries in new.items() for text in entries if not entries[text]]


if __name__ == "__main__":
    import blender_animator

    if len(sys.argv) != 2:
        sys.exit("Name a language as Blender does: python -m devtools.messages ko_KR")
    blender_animator.register()
    catalogue = _PACKAGE / "languages" / f"{sys.argv[1]}.json"
    print(f"{catalogue}: {len(update(catalogue))} entries to translate")
