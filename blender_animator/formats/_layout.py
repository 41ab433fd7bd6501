"""Where a model's files go in an export, and where they are found in a game's folders."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..model._errors import AnimatorError, Report
from ._descriptor import Descriptor, descriptor_of, read_descriptor
from ._files import files_in, find, find_file, folded, path_parts
from ._names import safe_stem
from ._xml import read_xml

DESCRIPTOR, ANIMATOR, GRAPH = ".model.xml", ".animator.xml", ".graph.json"
DETAIL, LOCOMOTION, RECORD = ".detail", ".locomotion", ".export.json"
GAME_DESCRIPTORS = "Resource/Model"

_MATERIAL_ENDINGS = (".xml", ".material")
_REACH = 6  # folders above a mesh in which a game's root may lie


@dataclass(frozen=True)
class Layout:
    """The folders of one exported model."""

    out: Path
    stem: str
    models: Path
    textures: Path

    @classmethod
    def of(cls, out: Path, name: str, ascii_names: bool = True) -> "Layout":
        stem = safe_stem(name, ascii_names)
        return cls(out, stem, out / "Models" / stem, out / "Textures" / stem)

    def file(self, ending: str) -> Path:
        return self.models / f"{self.stem}{ending}"

    @property
    def materials(self) -> Path:
        return self.textures / f"{self.stem}.xml"


def beside(mesh: Path, ending: str) -> Path | None:
    return find_file(mesh.parent, mesh.stem + ending)


def describes(descriptor: Descriptor, mesh: Path) -> bool:
    parts = [folded(part) for part in path_parts(descriptor.mesh.removesuffix(".mesh"))]
    return parts == [folded(part) for part in mesh.absolute().with_suffix("").parts[-len(parts) :]]


def find_descriptor(mesh: Path, report: Report) -> tuple[Path, Descriptor] | None:
    """The descriptor beside a mesh, else the one in its game's Resource/Model folder."""
    if path := beside(mesh, DESCRIPTOR):
        return path, read_descriptor(path)
    found = (entry for folder in _descriptor_folders(mesh) for entry in descriptors_in(folder, report))
    return next((entry for entry in found if describes(entry[1], mesh)), None)


def descriptor_named(name: str, near: Path, report: Report) -> tuple[Path, Descriptor] | None:
    """The descriptor that a scene file means by a model's name."""
    found = (entry for folder in _descriptor_folders(near) for entry in descriptors_in(folder, report))
    return next((entry for entry in found if entry[1].name == name), None)


def descriptors_in(folder: Path, report: Report) -> Iterator[tuple[Path, Descriptor]]:
    for path in files_in(folder, ".xml"):
        try:
            root = read_xml(path).root
            if root.named("Model"):
                yield path, descriptor_of(root)
        except AnimatorError as refusal:
            report.warn(f"Skipped while looking for the descriptor: {refusal}")


def _descriptor_folders(near: Path) -> Iterator[Path]:
    return filter(None, (find(folder, GAME_DESCRIPTORS) for folder in _above(near)))


def _above(file: Path) -> list[Path]:
    return list(file.absolute().parents)[:_REACH]


def find_model_file(descriptor: Path, relative: str, ending: str, mesh: Path | None = None) -> Path | None:
    """The mesh or clip that a descriptor names. Looks beside it and its mesh first, so a moved folder still loads."""
    relative = relative if folded(relative).endswith(ending) else relative + ending
    *folders, name = path_parts(relative)
    near = mesh or descriptor
    roots = [*_above(near), *filter(None, (find(folder, "Resources/Models") for folder in _above(near)))]
    nearby = find_file(near.parent, name)
    if nearby and [folded(folder) for folder in folders[-1:]] in ([], [folded(near.absolute().parent.name)]):
        return nearby
    if nearby and folded(descriptor.name).endswith(DESCRIPTOR):
        return nearby
    return next(filter(None, (find_file(root, relative) for root in roots)), nearby)


def find_materials(mesh: Path, descriptor: Descriptor | None) -> Path | None:
    """In the Textures folder that mirrors the mesh's Models folder, else beside the mesh."""
    mesh = mesh.absolute()
    for models in _above(mesh):
        if folded(models.name).lstrip("_") not in ("models", "model", "meshes"):
            continue
        own = mesh.relative_to(models).with_suffix("").as_posix()
        wanted = [descriptor.material if descriptor else "", own, f"{mesh.stem}/{mesh.stem}", mesh.stem]
        for root in filter(None, (find(models.parent, name) for name in ("Textures", "_Textures", "Materials"))):
            names = (stem + ending for stem in filter(None, wanted) for ending in (*_MATERIAL_ENDINGS, ""))
            if found := next(filter(None, (find_file(root, name) for name in names)), None):
                return found
    return next(filter(None, (beside(mesh, ending) for ending in _MATERIAL_ENDINGS)), None)
