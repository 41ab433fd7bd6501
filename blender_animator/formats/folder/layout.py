"""Where a model's files go in an export, and where they are found in a game's folders."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ..classic.descriptor import Descriptor, descriptor_of, read_descriptor
from ..classic.xml import read_xml
from ..files import entries, files_in, find, find_file, folded, path_parts
from ..names import safe_stem

DESCRIPTOR, ANIMATOR, GRAPH = ".model.xml", ".animator.xml", ".graph.json"
DETAIL, LOCOMOTION, RECORD = ".detail", ".locomotion", ".export.json"
GAME_DESCRIPTORS = "Resource/Model"

_MATERIAL_ENDINGS = (".xml", ".material")
_REACH = 6  # folders above a mesh in which a game's root may lie


@dataclass(frozen=True)
class Game:
    """A game's other places, for an export into its Resources folder."""

    descriptors: Path  # the folder from which it reads model descriptors
    scene: Path | None = None  # a scene or prefab in which to update or add one object
    object_name: str = ""  # empty for the one that has this model
    source: Path | None = None  # its C++ code, against which events are checked


@dataclass(frozen=True)
class Layout:
    """The folders of one exported model."""

    name: str
    stem: str
    models: Path
    textures: Path
    descriptors: Path | None = None  # a game's folder of them

    @classmethod
    def of(cls, out: Path, name: str, ascii_names: bool = True, game: Game | None = None) -> "Layout":
        """In a game, folders that exist are used whatever their letter case, as on Windows."""
        stem = safe_stem(name, ascii_names)
        if game is None:
            return cls(name, stem, out / "Models" / stem, out / "Textures" / stem)
        models, textures = (find(out, kind) or out / kind for kind in ("Models", "Textures"))
        stem = (find(models, stem) or models / stem).name
        return cls(name, stem, models / stem, textures / stem, game.descriptors)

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
    found = (entry for folder in descriptor_folders(_above(mesh)) for entry in descriptors_in(folder, report))
    return next((entry for entry in found if describes(entry[1], mesh)), None)


def game_descriptor(layout: Layout, report: Report) -> tuple[Path, Descriptor] | None:
    """The game's descriptor with the model's name, else one for its mesh."""
    found = list(descriptors_in(layout.descriptors, report)) if layout.descriptors else []
    named = [entry for entry in found if entry[1].name == layout.name.strip()]
    return next(iter(named + [entry for entry in found if describes(entry[1], layout.file(".mesh"))]), None)


def exported_descriptor(layout: Layout, report: Report) -> tuple[Path, Descriptor] | None:
    """The one that holds an export's animIndex order. A game's counts first, because the engine reads that."""
    return game_descriptor(layout, report) or find_descriptor(layout.file(".mesh"), report)


def descriptor_named(name: str, scene: Path, folder: Path | None, report: Report) -> tuple[Path, Descriptor] | None:
    """The descriptor that a scene means by a model's name, in `folder` or the usual place."""
    folders = [
        *filter(None, [folder, find(scene.absolute().parent.parent, "Model")]),
        *descriptor_folders(_above(scene)),
    ]
    found = (entry for each in dict.fromkeys(folders) for entry in descriptors_in(each, report))
    return next((entry for entry in found if entry[1].name == name), None)


def descriptors_in(folder: Path, report: Report) -> Iterator[tuple[Path, Descriptor]]:
    for path in files_in(folder, ".xml"):
        try:
            root = read_xml(path).root
            if root.named("Model"):
                yield path, descriptor_of(root)
        except AnimatorError as refusal:
            report.warn(f"Skipped while looking for the descriptor: {refusal}")


def descriptor_folders(roots: Iterable[Path]) -> Iterator[Path]:
    """Resource/Model in each root, or in a project folder beside the root's Resources."""
    for root in roots:
        projects = entries(root) if find(root, "Resources") else []
        yield from filter(None, (find(folder, GAME_DESCRIPTORS) for folder in (root, *projects)))


def _above(file: Path) -> list[Path]:
    return list(file.absolute().parents)[:_REACH]


def find_model_file(descriptor: Path, relative: str, ending: str, mesh: Path | None = None) -> Path | None:
    """The mesh or clip that a descriptor names. Looks beside it and its mesh first, so a moved folder still loads."""
    relative = relative if folded(relative).endswith(ending) else relative + ending
    *folders, name = path_parts(relative)
    near = mesh or descriptor
    nearby = find_file(near.parent, name)
    same_folder = [folded(folder) for folder in folders[-1:]] in ([], [folded(near.absolute().parent.name)])
    if nearby and (same_folder or folded(descriptor.name).endswith(DESCRIPTOR)):
        return nearby
    places = (find_file(root, below + relative) for below in ("", "Resources/Models/") for root in _above(near))
    return next(filter(None, places), nearby)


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
