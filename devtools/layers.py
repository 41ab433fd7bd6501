"""The import rule: a layer imports only those before it, and the first ones work without Blender."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from . import ROOT

PACKAGE = "blender_animator"
_WITHOUT_BLENDER = ("model", "offline", "formats", "runtime", "shaders", "render", "sample")
_WITH_BLENDER = ("scene", "nodes", "preview", "editor", "pipeline", "panels", "operators", "addon")
_ON_DEMAND = ("cli", "__init__", "__main__")  # may reach Blender, but only inside a function
_RANK = {name: rank for rank, name in enumerate((*_WITHOUT_BLENDER, *_WITH_BLENDER, *_ON_DEMAND))}
_RANK["panels"] = _RANK["operators"]
_RANK["__init__"] = _RANK["cli"]
_BLENDER_MODULES = {
    *("addon_utils", "bl_math", "bl_operators", "bl_ui", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras"),
    *("idprop", "imbuf", "mathutils", "nodeitems_utils", "rna_prop_ui"),
}


def violations(package: Path) -> list[str]:
    """Each import under `package` that breaks the rule, as "file:line: why"."""
    found = []
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package).with_suffix("").parts
        shown = path.relative_to(package.parent).as_posix()
        if parts[0] not in _RANK:
            found.append(f"{shown}:1: '{parts[0]}' is in no layer; add it to devtools/layers.py")
            continue
        for statement, is_deferred in _imports(ast.parse(path.read_bytes()), is_deferred=False):
            for module in _modules(statement, parts[:-1]):
                if why := _objection(parts[0], module, is_deferred):
                    found.append(f"{shown}:{statement.lineno}: {why}")
    return found


def _imports(node: ast.AST, is_deferred: bool) -> Iterator[tuple[ast.Import | ast.ImportFrom, bool]]:
    """Import statements, each with whether it is skipped while the module loads."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node, is_deferred
    only_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in ast.iter_child_nodes(node):
        yield from _imports(child, is_deferred or only_for_types or isinstance(node, ast.FunctionDef))


def _modules(statement: ast.Import | ast.ImportFrom, folder: tuple[str, ...]) -> set[str]:
    """The top-level modules that a statement reaches; one of our layers is written ".layer"."""
    if isinstance(statement, ast.Import):
        return {alias.name.split(".")[0] for alias in statement.names}
    named = statement.module.split(".") if statement.module else []
    if not statement.level:
        return {named[0]}
    base = folder[: len(folder) - statement.level + 1]
    return {"." + [*base, *named, alias.name][0] for alias in statement.names}


def _objection(layer: str, module: str, is_deferred: bool) -> str | None:
    if module == PACKAGE:
        return "imports inside the package must be relative, because Blender loads it under another name"
    if module.startswith("."):
        if _RANK.get(module[1:], _RANK["__init__"]) > _RANK[layer]:
            return f"{layer} may not import {module[1:]}, which comes after it"
    elif module not in {"numpy", "charset_normalizer", *sys.stdlib_module_names, *_BLENDER_MODULES}:
        return f"Blender doesn't ship {module}"
    if module in _BLENDER_MODULES or module.removeprefix(".") in _WITH_BLENDER:
        if layer in _WITHOUT_BLENDER:
            return f"{layer} must work without Blender, so it may not import {module}"
        if layer in _ON_DEMAND and not is_deferred:
            return f"{module} needs Blender, so import it inside the function that uses it"
    return None


if __name__ == "__main__":
    problems = violations(ROOT / PACKAGE)
    print("\n".join(problems) or "Imports follow the layers.")
    sys.exit(bool(problems))
