"""Engine files to characters."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError, ArgumentError, Report
from ...model.graph import Graph, Target
from ...model.mesh import Material, Mesh
from ...model.names import distinct_names, listed
from ...model.skeleton import Skeleton
from ...offline.asset import AssetBuilder, build_asset
from ...offline.graph.problem import Severity
from ...offline.graph.problems import problems_of
from ..classic.binary import decode_name
from ..classic.clip_file import ClipFile
from ..classic.clip_reading import read_clip_file, read_clips
from ..classic.descriptor import Descriptor, read_descriptor
from ..classic.materials import read_materials
from ..classic.mesh_reading import read_mesh
from ..classic.shear import SUFFIX, Unfolded, fold_clip, fold_helpers, helpers_in
from ..classic.xml import read_xml
from ..files import files_in, folded, read_bytes
from ..folder.clip_list import clips_listed_in
from ..folder.layout import (
    ANIMATOR,
    DETAIL,
    GRAPH,
    LOCOMOTION,
    beside,
    describes,
    find_descriptor,
    find_materials,
    find_model_file,
)
from ..folder.record import is_as_exported
from ..folder.transaction import was_interrupted
from ..names import is_named_after
from ..native.detail_levels import read_detail_levels
from ..native.graph import read_graph
from ..native.locomotion import read_locomotion
from ..native.runtime_file import ENDING, read_runtime_file
from .curves import with_curves_beside, with_stored_curves
from .graphs import chosen_animator, graph_for_clips, is_graph_file
from .runtime_file import load_runtime_file

_XML_KINDS = {"materials": "materials", "model": "descriptor", "animator": "graph", "scene": "graph", "prefab": "graph"}


@dataclass
class _Sources:
    """The files of one character. What isn't given is looked for."""

    mesh: Path
    clips: list[Path] = field(default_factory=list)
    materials: Path | None = None
    descriptor: Path | None = None
    graph: Path | None = None


def load_character(folder: str | os.PathLike[str], report: Report | None = None) -> Character:
    """Load an exported model from its runtime file, `NAME.character`, or from its folder, `DIR/Models/NAME`.

    Raises AnimatorError for a missing or damaged file. Repairs, missing textures and the parts of an edited graph that
    can't play are added to `report.warnings`. Without a report they are Python warnings.
    """
    if not isinstance(folder, str | os.PathLike) or not isinstance(report, Report | None):
        raise ArgumentError(f"load_character takes a path and a Report, not {folder!r:.80} and {report!r:.80}.")
    own = report or Report()
    character = _load_character(Path(folder), own)
    for warning in () if report else own.warnings:
        warnings.warn(warning, stacklevel=2)
    return character


def _load_character(folder: Path, report: Report) -> Character:
    if runtime_file := _lone_runtime_file(folder):
        return load_runtime_file(runtime_file, report)
    mesh = folder if folded(folder.suffix) == ".mesh" and not folder.is_dir() else mesh_in(folder)
    if was_interrupted(mesh.absolute().parent.parent.parent, mesh.stem):
        report.warn(f"An export to {folder} is unfinished, so its files may not belong together. Export it again.")
    sources = _Sources(mesh)
    if find_descriptor(mesh, report) is None:
        sources.clips = files_in(mesh.parent, ".clip")
    character = _load(sources, report, whole=True)
    if as_exported := _with_runtime_file(character, mesh, report):
        return as_exported
    for error in graph_errors(character, folder):
        report.warn(error)
    return _with_exact_asset(character, mesh, report)


def graph_errors(character: Character, source: Path) -> list[str]:
    """The parts of its graph that can't play, such as ids that point nowhere."""
    if character.graph is None:
        return []
    clips = {clip.name: (clip.frames, clip.rate) for clip in character.clips}
    problems = problems_of(replace(character.graph, target=Target.FULL), clips)
    return [f"The graph in {source}: {problem.message}" for problem in problems if problem.severity is Severity.ERROR]


def _lone_runtime_file(path: Path) -> Path | None:
    """The file itself, or that of a folder with no .mesh."""
    if not path.is_dir():
        is_other = folded(path.suffix) == ".mesh" or (not path.is_file() and folded(path.suffix) != ENDING)
        return None if is_other else path
    return _only_file(path, ENDING) if files_in(path, ENDING) and not files_in(path, ".mesh") else None


def _with_runtime_file(character: Character, mesh: Path, report: Report) -> Character | None:
    """With the asset of the runtime file, while that stands for the other files."""
    if path := beside(mesh, ENDING):
        asset = read_runtime_file(path) if is_as_exported(mesh) else None
        if asset and (len(asset.skeleton), asset.named_clips) == (len(character.skeleton), len(character.clips)):
            return with_stored_curves(character, asset, report).with_asset(asset)
        report.note(
            f"The files beside {path.name} have changed, so they play instead of it. Export again to update it."
        )
    return None


def _with_exact_asset(character: Character, mesh: Path, report: Report) -> Character:
    character = with_curves_beside(character, mesh, report)
    try:
        return build_asset(character)
    except AnimatorError as refusal:
        report.warn(f"The locomotion of {mesh.parent} can't be used. {refusal}")
        return AssetBuilder().build(character, None, Report(), locomotion=False)


def load_files(
    paths: Sequence[Path], report: Report, skeleton: Skeleton | None = None, clip_order: Sequence[str] = ()
) -> list[Character]:
    """A character for each mesh among `paths`. One that is given no clips gets those of its descriptor.

    Files without a mesh give one character with no meshes, for the rig that has `skeleton` and the clips `clip_order`.
    With no skeleton either, clips bring the mesh beside them.
    """
    given: dict[str, list[Path]] = {kind: [] for kind in ("mesh", "clip", "materials", "descriptor", "graph")}
    for path in dict.fromkeys(map(Path, paths)):
        file = mesh_in(path) if path.is_dir() else path
        given[kind_of(file)].append(file)
    meshes = given["mesh"] or [
        _mesh_described_by(path) for path in given["descriptor"] if not (skeleton and given["clip"])
    ]
    if not meshes and skeleton is None:
        meshes = list(dict.fromkeys(_mesh_for(clip, report) for clip in given["clip"]))
    if not meshes:
        return [_without_mesh(given, skeleton, clip_order, report)]
    sources = {mesh: _Sources(mesh) for mesh in meshes}
    for clip in given["clip"]:
        sources[_owner(clip, meshes)].clips.append(clip)
    for kind in ("materials", "descriptor", "graph"):
        for path in given[kind]:
            setattr(sources[_owner(path, meshes)], kind, path)
    return [_load(source, report, whole=False) for source in sources.values()]


def kind_of(path: Path) -> str:
    """mesh, clip, materials, descriptor or graph."""
    ending = folded(path.suffix)
    if ending in (".mesh", ".clip", ".json"):
        return "graph" if ending == ".json" else ending[1:]
    if ending not in (".xml", ".material", ".prefab", ".scene"):
        read_bytes(path)
        raise AnimatorError(
            f"{path} is not an engine file. Choose a .mesh, .clip, .xml, .material or graph .json file."
        )
    root = read_xml(path).root
    if root.tag.lower() not in _XML_KINDS:
        raise root.refusal("the root is none of Materials, Model, Animator, Scene and Prefab", "Check the path.")
    return _XML_KINDS[root.tag.lower()]


def _only_file(folder: Path, ending: str) -> Path | None:
    """Of several, the one that has the folder's name."""
    files = files_in(folder, ending)
    named = [file for file in files if folded(file.stem) == folded(folder.resolve().name)]
    if len(files) > 1 and not named:
        kind = "meshes" if ending == ".mesh" else "runtime files"
        raise AnimatorError(
            f"{folder} holds several {kind}: {listed([file.name for file in files])}. Name one of them."
        )
    return next(iter(named or files), None)


def mesh_in(folder: Path) -> Path:
    if mesh := _only_file(folder, ".mesh"):
        return mesh
    cause = "holds no .mesh file" if folder.is_dir() else "is not a folder"
    raise AnimatorError(f"{folder} {cause}. Give the folder of an exported model, DIR/Models/NAME.")


def _mesh_for(clip: Path, report: Report) -> Path:
    if not files_in(clip.parent, ".mesh"):
        read_clip_file(clip)
        raise AnimatorError(f"{clip} holds no skeleton. Import it with its .mesh, or select the armature it is for.")
    mesh = mesh_in(clip.parent)
    report.note(f"A clip holds no skeleton, so {mesh.name} from the same folder was loaded too.")
    return mesh


def _mesh_described_by(path: Path) -> Path:
    descriptor = read_descriptor(path)
    if mesh := find_model_file(path, descriptor.mesh, ".mesh"):
        return mesh
    raise AnimatorError(f"{path} describes {descriptor.mesh}.mesh, which wasn't found. Choose that file as well.")


def _owner(path: Path, meshes: Sequence[Path]) -> Path:
    """The mesh that a file belongs to, going by folders and names, and for a clip by its tracks."""
    if len(meshes) == 1:
        return meshes[0]
    stem, kind = folded(path.name).partition(".")[0], kind_of(path)
    tracks = _track_names(read_clip_file(path)) if kind == "clip" else set()

    def closeness(mesh: Path) -> tuple[bool | int, ...]:
        bones = set(read_mesh(mesh, Report())[0].names) if tracks else set()
        return (
            kind == "descriptor" and describes(read_descriptor(path), mesh),
            len(tracks & bones) > 1,
            kind != "clip" and folded(mesh.stem) == stem,
            mesh.absolute().parent == path.absolute().parent,
            folded(mesh.absolute().parent.name) == folded(path.absolute().parent.name),
            len(tracks & bones),
        )

    return max(meshes, key=closeness)


def _load(sources: _Sources, report: Report, whole: bool) -> Character:
    """`whole` also reads the detail levels, and lets no listed clip be missing."""
    mesh = sources.mesh
    skeleton, meshes = read_mesh(mesh, report)
    found = sources.descriptor and (sources.descriptor, read_descriptor(sources.descriptor))
    descriptor_path, descriptor = found or find_descriptor(mesh, report) or (mesh, None)
    entries = clips_listed_in(descriptor_path, descriptor.clips, mesh) if descriptor else []
    if (missing := [clip.entry for clip in entries if not clip.path]) and not sources.clips:
        message = f"{descriptor_path} lists {listed(missing)}, but the .clip files are missing."
        if whole:
            raise AnimatorError(f"{message} Put them in {mesh.parent}, or export the model again.")
        report.warn(f"{message} The other clips' animIndex will change on export.")
    described = [clip.path for clip in entries if clip.path]
    clips = _read_all(_in_order(sources.clips, described) or described, skeleton, report)
    if not (whole or sources.clips):
        _note_other_clips(mesh, described, report)
    name = descriptor.name if descriptor and is_named_after(mesh.stem, descriptor.name) else mesh.stem
    materials, meshes = with_materials(mesh, sources.materials or find_materials(mesh, descriptor), meshes, report)
    character = Character(name, skeleton, meshes, materials, clips)
    # What lies beside the mesh is about all of its clips, so it is left out when only some were chosen.
    complete = not sources.clips or set(map(Path.resolve, described)) <= set(map(Path.resolve, sources.clips))
    if graph := sources.graph or (complete and (beside(mesh, GRAPH) or beside(mesh, ANIMATOR))):
        by_index = entries if entries and (sources.clips or missing) else clips
        character = replace(character, graph=graph_in(graph, [clip.name for clip in by_index], descriptor, report))
    if whole and (detail := beside(mesh, f"{DETAIL}.json")):
        character = replace(character, detail_levels=read_detail_levels(detail, skeleton, report))
    character = fold_helpers(character)
    if complete and beside(mesh, f"{LOCOMOTION}.json"):
        character = read_locomotion(mesh.parent, character, report)
    return character


def _note_other_clips(mesh: Path, loaded: Sequence[Path], report: Report) -> None:
    known = set(map(Path.resolve, loaded))
    if others := [path.name for path in files_in(mesh.parent, ".clip") if path.resolve() not in known]:
        report.note(
            f"No descriptor lists these clips beside {mesh.name}, so they were not loaded: {listed(others)}. "
            "To get them, choose the clips together with the mesh."
        )


def _in_order(chosen: Sequence[Path], described: Sequence[Path]) -> list[Path]:
    """Those that the descriptor doesn't list come last."""
    places = {path.resolve(): place for place, path in reversed(list(enumerate(described)))} if chosen else {}
    return sorted(chosen, key=lambda path: places.get(path.resolve(), len(described)))


def _read_all(paths: Sequence[Path], skeleton: Skeleton, report: Report) -> tuple[Clip, ...]:
    read = {}
    for place, path in enumerate(dict.fromkeys(paths)):
        report.progress(0.3 * place / len(paths), f"Reading {path.name}")
        read[path] = read_clips(path, skeleton, report)
    return _named_apart([clip for path in paths for clip in read[path]])


def _named_apart(clips: Sequence[Clip]) -> tuple[Clip, ...]:
    names = distinct_names([clip.name for clip in clips], "_")
    return tuple(replace(clip, name=name) for clip, name in zip(clips, names, strict=True))


def _without_mesh(
    given: dict[str, list[Path]], skeleton: Skeleton | None, clip_order: Sequence[str], report: Report
) -> Character:
    first = next((path for paths in given.values() for path in paths), None)
    if first is None:
        raise AnimatorError("No file was chosen. Choose .mesh, .clip or .xml files.")
    skeleton = skeleton or Skeleton((), np.zeros(0, int), np.zeros((0, 4, 4)))
    clips = _named_apart([clip for path in given["clip"] for clip in _read_unfolded(path, skeleton, report)])
    materials = tuple(material for path in given["materials"] for material in read_materials(path, report))
    names = [*clip_order, *(clip.name for clip in clips)]
    graph = graph_for_clips(given["graph"][-1], names, report)[0] if given["graph"] else None
    return Character(first.stem, skeleton, (), materials, clips, graph)


def _read_unfolded(path: Path, skeleton: Skeleton, report: Report) -> list[Clip]:
    """For a skeleton without helpers, from a file that may have tracks for some."""
    file = read_clip_file(path)
    ending = SUFFIX.encode()
    if not any(track.bone.endswith(ending) for clip in file.clips for track in clip.tracks):
        return read_clips(path, skeleton, report, file)
    tracks = _track_names(file) - set(skeleton.names)
    rig = Unfolded.of(skeleton, np.array([name + SUFFIX in tracks for name in skeleton.names], bool))
    helpers = helpers_in(rig.skeleton, set(rig.places.tolist()))
    return [fold_clip(clip, rig.skeleton, helpers) for clip in read_clips(path, rig.skeleton, report, file)]


def _track_names(file: ClipFile) -> set[str]:
    return {decode_name(track.bone) for clip in file.clips for track in clip.tracks}


def with_materials(
    mesh_file: Path, path: Path | None, meshes: tuple[Mesh, ...], report: Report
) -> tuple[tuple[Material, ...], tuple[Mesh, ...]]:
    """A material for every name that the meshes use, and the meshes with those names."""
    read = read_materials(path, report, [mesh_file.parent]) if path else []
    if meshes and not path:
        report.warn(
            f"No material file was found for {mesh_file.name}, so it is plain white. "
            f"Put it at Textures/{mesh_file.stem}/{mesh_file.stem}.xml, beside the Models folder, "
            "or import the two together."
        )
    materials: dict[str, Material] = {}
    for material in read:
        materials.setdefault(material.name, material)
    meshes = tuple(replace(mesh, material=mesh.material or next(iter(materials), "Material")) for mesh in meshes)
    used = {mesh.material.strip(): mesh.material for mesh in meshes}
    materials = {used.get(name, name): replace(found, name=used.get(name, name)) for name, found in materials.items()}
    unknown = [name for name in dict.fromkeys(mesh.material for mesh in meshes) if name not in materials]
    if unknown and path:
        report.warn(f"{path.name} lacks the materials {listed(unknown)}, so they are plain white.")
    return (*materials.values(), *map(Material, unknown)), meshes


def graph_in(path: Path, clips: Sequence[str], descriptor: Descriptor | None, report: Report) -> Graph:
    if is_graph_file(path):
        return read_graph(path)
    return chosen_animator(path, report, model=descriptor.name if descriptor else "").graph(clips, report)
