"""Finds the characters in a folder."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ...formats.names import safe_stem
from ...model.errors import AnimatorError

_SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".bvh", ".mesh")


@dataclass(frozen=True)
class Job:
    name: str
    source: Path
    more: tuple[Path, ...] = ()
    refusal: str = ""  # why it can't even be tried


def jobs_in(folder: Path, out: Path) -> list[Job]:
    """One job for each model under `folder`. As in Unity, `Hero@Run.fbx` is an animation for the `Hero` beside it."""
    if not folder.is_dir():
        raise AnimatorError(f"{folder} is not a folder. Give the folder that holds the characters, or use 'export'.")
    if out / "Models" == folder or out / "Models" in folder.parents:
        raise AnimatorError(f"Exporting to {out} would overwrite the sources in {folder}. Choose another --out.")
    files = sorted(path for path in folder.rglob("*") if _is_source(path, folder, out))
    if not files:
        raise AnimatorError(f"{folder} holds no {', '.join(_SUFFIXES)} file. Check the path.")

    models = {_owner(path) for path in files if "@" not in path.stem}
    animations = defaultdict(list)
    for path in files:
        if "@" in path.stem and _owner(path) in models:
            animations[_owner(path)].append(path)
    sources = [path for path in files if "@" not in path.stem or _owner(path) not in models]

    by_name = defaultdict(list)
    for path in sources:
        by_name[safe_stem(path.stem).casefold()].append(path)
    return [
        Job(safe_stem(path.stem), path, (*animations[_owner(path)], *_clips_beside(path)), _clash(path, namesakes))
        for namesakes in by_name.values()
        for path in namesakes
    ]


def _is_source(path: Path, folder: Path, out: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix.lower() in _SUFFIXES and path.is_file() and not hidden and out / "Models" not in path.parents


def _owner(path: Path) -> tuple[Path, str]:
    return path.parent, path.stem.partition("@")[0].casefold()


def _clips_beside(path: Path) -> list[Path]:
    if path.suffix.lower() != ".mesh":
        return []
    return sorted(other for other in path.parent.iterdir() if other.suffix.lower() == ".clip")


def _clash(path: Path, namesakes: list[Path]) -> str:
    """None of them is exported, since whichever came first would silently replace the other in the game."""
    others = ", ".join(str(other) for other in namesakes if other != path)
    return f"{path} would be exported under the same name as {others}. Rename or move one." if others else ""
