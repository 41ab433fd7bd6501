"""The import rules: a layer imports only those before it, the first ones work without Blender, and nothing is circular.

Imports inside functions and under TYPE_CHECKING count too.
"""

import ast
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Literal

from . import ROOT

Module = tuple[str, ...]  # the path inside the package: ("formats", "classic", "xml")
When = Literal["loading", "calling", "typing"]  # when an import counts

PACKAGE = "blender_animator"
_WITHOUT_BLENDER = ("model", "offline", "formats", "runtime", "shaders", "render", "sample")
_WITH_BLENDER = ("scene", "nodes", "preview", "editor", "pipeline", "panels", "operators", "addon")
_ON_DEMAND = ("cli", "__init__", "__main__")  # may reach Blender, but only inside a function
_LAYERS = (*_WITHOUT_BLENDER, *_WITH_BLENDER, "__init__", "cli", "__main__")
# Each package's subpackages in import order. "*" stands for its own modules, where they have one place in that order.
_ORDER: dict[Module, tuple[str, ...]] = {
    (): _LAYERS,
    ("offline",): ("mesh", "clips", "retarget", "graph", "locomotion", "*"),
    ("formats",): ("*", "classic", "native", "folder", "load", "export"),
    ("runtime",): ("ik", "classic", "locomotion"),
    ("runtime", "locomotion"): ("movement", "matching", "*"),
    ("scene",): ("*", "properties", "read", "write", "sources"),
}
# Code that imports less than all that comes before it. The longest match counts.
_ONLY: dict[Module, tuple[str, ...]] = {
    ("runtime",): ("model", "runtime"),
    ("runtime", "classic"): ("model", "offline", "runtime"),
}
# Saved node classes hold callbacks that look up the classes around them, so their annotations can't have an order.
_MUTUAL_TYPES = "nodes"
_SHIPPED = {"numpy", "charset_normalizer", *sys.stdlib_module_names}
_BLENDER_MODULES = {
    *("addon_utils", "bl_math", "bl_operators", "bl_ui", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras"),
    *("idprop", "imbuf", "mathutils", "nodeitems_utils", "rna_prop_ui"),
}


def violations(package: Path) -> list[str]:
    """Each import under `package` that breaks a rule, as "file:line: why"."""
    files = {path.relative_to(package).with_suffix("").parts: path for path in sorted(package.rglob("*.py"))}
    imported: dict[Module, dict[Module, int]] = {module: {} for module in files}
    found = [(module, 1, f"'{name}' is in no layer; add it to devtools/layers.py") for module, name in _strays(files)]
    for module, path in files.items():
        for statement, when in _imports(ast.parse(path.read_bytes()), "loading"):
            for target, name in _targets(statement, module, files):
                if isinstance(target, str):
                    why = _against_outside(target) or _against_blender(module[0], target, when)
                else:
                    if not (when == "typing" and module[0] == target[0] == _MUTUAL_TYPES):
                        imported[module].setdefault(target, statement.lineno)
                    why = _against_inside(module, target, name) or _against_blender(module[0], target[0], when)
                if why:
                    found.append((module, statement.lineno, why))
    for cycle in _cycles(imported):
        found.append((cycle[0], imported[cycle[0]][cycle[1]], "an import cycle: " + " > ".join(map("/".join, cycle))))
    return [f"{package.name}/{'/'.join(module)}.py:{line}: {why}" for module, line, why in dict.fromkeys(found)]


def _strays(files: dict[Module, Path]) -> Iterator[tuple[Module, str]]:
    for module in files:
        for parent, order in _ORDER.items():
            depth = len(parent)
            needs_place = module[:depth] == parent and (not parent or len(module) > depth + 1)
            if needs_place and module[depth] not in order:
                yield module, module[depth]


def _imports(node: ast.AST, when: When) -> Iterator[tuple[ast.Import | ast.ImportFrom, When]]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node, when
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        when = "typing"
    elif isinstance(node, ast.FunctionDef):
        when = "calling"
    for child in ast.iter_child_nodes(node):
        yield from _imports(child, when)


def _targets(
    statement: ast.Import | ast.ImportFrom, importer: Module, files: dict[Module, Path]
) -> Iterator[tuple[Module | str, str]]:
    """For each name of a statement: our module that it comes from, or else the top-level name of another's."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            yield alias.name.split(".")[0], alias.name
        elif not statement.level:
            yield str(statement.module).split(".")[0], alias.name
        else:
            base = (*importer[: -statement.level], *filter(None, (statement.module or "").split(".")))
            tried = ((*base, alias.name), (*base, alias.name, "__init__"), base, (*base, "__init__"))
            yield next((module for module in tried if module in files), tried[-1]), alias.name


def _against_outside(module: str) -> str | None:
    if module == PACKAGE:
        return "imports inside the package must be relative, because Blender loads it under another name"
    return None if module in _SHIPPED | _BLENDER_MODULES else f"Blender doesn't ship {module}"


def _against_blender(layer: str, module: str, when: When) -> str | None:
    if module in _BLENDER_MODULES or module in _WITH_BLENDER:
        if layer in _WITHOUT_BLENDER:
            return f"{layer} must work without Blender, so it may not import {module}"
        if layer in _ON_DEMAND and when == "loading":
            return f"{module} needs Blender, so import it inside the function that uses it"
    return None


def _against_inside(importer: Module, target: Module, name: str) -> str | None:
    if name.startswith("_") and not name.endswith("__"):
        return f"{name} is private to {'/'.join(target)}"
    for parent, order in _ORDER.items():
        depth = len(parent)
        is_facade = importer[depth:] == ("__init__",)  # it gathers the public names of all below it
        if importer[:depth] == target[:depth] == parent and not is_facade:
            ours, theirs = (module[depth] if module[depth] in order else "*" for module in (importer, target))
            if ours in order and theirs in order and order.index(theirs) > order.index(ours):
                first, second = ("/".join(module[: depth + 1]) for module in (importer, target))
                return f"{first} may not import {second}, which comes after it"
    scope = max((scope for scope in _ONLY if importer[: len(scope)] == scope), key=len, default=None)
    if scope and not any(f"{'/'.join(target)}/".startswith(f"{allowed}/") for allowed in _ONLY[scope]):
        return f"{'/'.join(scope)} may import only {', '.join(_ONLY[scope])}"
    return None


def _cycles(imported: dict[Module, dict[Module, int]]) -> Iterator[list[Module]]:
    """Cycles, each as importer, imported, ... and the first again, until none is left without their first imports."""
    left = {module: dict(targets) for module, targets in imported.items()}
    while True:
        try:
            TopologicalSorter(left).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            del left[cycle[0]][cycle[1]]
            yield cycle


if __name__ == "__main__":
    problems = violations(ROOT / PACKAGE)
    print("\n".join(problems) or "Imports follow the layers.")
    sys.exit(bool(problems))
