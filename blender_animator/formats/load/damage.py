"""What is missing from a model's folder, or points nowhere, although the model loads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ..classic.dds import is_texture, read_texture_size
from ..classic.materials import ENGINE_IMAGES, maps_of
from ..files import files_in, find_file, folded, path_parts
from ..folder.layout import ANIMATOR, RECORD, beside, find_descriptor, find_materials
from ..folder.record import KIND, VERSION
from ..native.json import read_document
from .character import graph_errors, graph_in, mesh_in

_OPTIONAL = (".hlsl", ".glsl")  # shaders, which people move into their source tree
_PNG_END = b"IEND\xaeB`\x82"


def damage_in(folder: Path, character: Character) -> list[str]:
    found = [*graph_errors(character, folder), *_of_images(character)]
    if files_in(folder, ".mesh"):
        for check in (_of_listed_files, _of_texture, _of_animator):
            try:
                found += check(mesh_in(folder), character)
            except AnimatorError as refusal:
                found.append(str(refusal))
    return found


def _of_images(character: Character) -> Iterator[str]:
    for image in dict.fromkeys(image for material in character.materials for image in maps_of(material) if image):
        is_for_engines = any(folded(image.name).endswith(endings) for endings in ENGINE_IMAGES.values())
        if image.data is None:
            yield f"The image {image.name} is missing."
        elif is_for_engines and not image.data.startswith(tuple(ENGINE_IMAGES)):
            yield f"{image.name} is not a PNG, JPEG or DDS image."
        elif image.data.startswith(b"\x89PNG") and _PNG_END not in image.data:
            yield f"The image {image.name} is cut off."


def _of_listed_files(mesh: Path, _character: Character) -> Iterator[str]:
    descriptor = find_descriptor(mesh, Report())
    if find_materials(mesh, descriptor and descriptor[1]) is None:
        yield f"The material file of {mesh.name} is missing."
    record = beside(mesh, RECORD)
    files = read_document(record, KIND, VERSION).get("files") if record else None
    paths = [parts for parts in map(path_parts, files if isinstance(files, dict) else ()) if parts]
    names = [parts[-1] for parts in paths if folded(parts[0]) == "models" and not parts[-1].endswith(_OPTIONAL)]
    if missing := [name for name in names if not find_file(mesh.parent, name)]:
        yield f"The export wrote {listed(missing)}, which are missing."


def _of_texture(mesh: Path, character: Character) -> Iterator[str]:
    path = beside(mesh, ".dds")
    images = {image.name for material in character.materials for image in maps_of(material) if image}
    if path and path.name not in images and (is_texture(path) or beside(mesh, RECORD)):
        *_, layers = read_texture_size(path)
        if layers != len(character.clips):
            yield f"{path.name} holds {layers} clips, and the model has {len(character.clips)}."


def _of_animator(mesh: Path, character: Character) -> Iterator[str]:
    """Where there is a graph file, loading never reads this one, but the classic engine does."""
    if path := beside(mesh, ANIMATOR):
        report = Report()
        graph = graph_in(path, [clip.name for clip in character.clips], None, report)
        yield from report.warnings
        if graph != character.graph:
            yield from graph_errors(replace(character, graph=graph), path)
