"""The material XML and the images beside it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from ...model.errors import Report
from ...model.mesh import Color, Image, Material
from ...model.names import listed
from ..files import find_file, path_parts, read_bytes
from ..names import distinct_stems, safe_stem
from ..png import encode_png, untagged
from .xml import Element, encode_xml, legal_text, number_text, read_xml

MAX_MATERIALS = 4096

_MAP_TAGS = ("DiffuseFile", "SpecularFile", "NormalFile")
_COLOR_TAGS = ("Ambient", "Diffuse", "Specular", "Emissive")
_TAGS = ("Name", *_MAP_TAGS, *_COLOR_TAGS)
# What engines can load: how such a file starts, and its endings.
ENGINE_IMAGES = {b"\x89PNG": (".png",), b"\xff\xd8\xff": (".jpg", ".jpeg"), b"DDS ": (".dds",)}
_ENDINGS = tuple(ending for endings in ENGINE_IMAGES.values() for ending in endings)
_WHITE = "white.png"


def read_materials(path: Path, report: Report, folders: Sequence[Path] = ()) -> list[Material]:
    """Images are looked for beside the file, then in `folders`. One used twice is read once."""
    root = read_xml(path).root
    if not root.named("Materials"):
        raise root.refusal("this is not a material file, whose root is <Materials>", "Check the path.")
    if len(root.children) > MAX_MATERIALS:
        raise root.refusal(f"there are more than {MAX_MATERIALS:,} materials, which is the limit", "Split the model.")
    materials = [_material_of(element, place, path, report) for place, element in enumerate(root.all("Material"))]
    return with_images(materials, path, [path.parent, *folders], report)


def with_images(materials: Sequence[Material], source: Path, folders: Sequence[Path], report: Report) -> list[Material]:
    """With the images that `source` names read from the first of `folders` that has them."""
    names = {image.name for material in materials for image in maps_of(material) if image}
    found = {name: _find_image(name, folders) for name in sorted(names)}
    images = {file: Image(file.name, read_bytes(file), str(file)) for file in set(found.values()) if file}
    if missing := [name for name, file in found.items() if not file]:
        report.warn(f"{source.name}: the textures {listed(missing)} weren't found. Put them in {folders[0]}.")

    def loaded(image: Image | None) -> Image | None:
        if image is None:
            return None
        file, name = found[image.name], path_parts(image.name)[-1]
        return images[file] if file else Image(name, None)

    return [with_maps(material, list(map(loaded, maps_of(material)))) for material in materials]


def _material_of(element: Element, place: int, path: Path, report: Report) -> Material:
    children = [element.first(tag) for tag in _TAGS]
    if len(element.children) == len(_TAGS):  # engines read by position, so a misspelt tag such as NormaFile works
        children = [known or child for known, child in zip(children, element.children, strict=True)]
    if missing := [tag for tag, child in zip(_TAGS, children, strict=True) if child is None]:
        children[3] = children[3] or element.first("NormaFile")
        report.warn(
            f"{path.name}: material {place + 1} lacks {listed(missing)}, which crashes engines. Defaults are used."
        )
    name, *files = (child.text.strip() if child else "" for child in children[:4])
    if not name:
        name = f"Material{place + 1}"
        report.warn(f"{path.name}: material {place + 1} has no name, which crashes engines. It is now '{name}'.")
    repeats = [bool(file) and file in files[:slot] for slot, file in enumerate(files)]
    if any(repeats):
        report.warn(
            f"{path.name}: a converter repeated the previous texture where a specular or normal map is missing. "
            "The repeats were left out."
        )
    diffuse, specular, normal = (
        Image(file, None) if path_parts(file) and not repeat else None
        for file, repeat in zip(files, repeats, strict=True)
    )
    colors = map(_color_of, children[4:], _colors(Material(name)))
    return Material(name, diffuse, specular, normal, *colors)


def _color_of(element: Element | None, default: Color) -> Color:
    if element is None:
        return default
    red, green, blue, alpha = map(element.number, "RGBA", default)
    return red, green, blue, alpha


def _find_image(text: str, folders: Sequence[Path]) -> Path | None:
    name = path_parts(text)[-1]
    # Engines that can't load TGA are given a converted copy, and the XML often keeps the old ending.
    names = [text, name, *(PurePosixPath(name).stem + ending for ending in _ENDINGS)]
    return next((file for option in names for folder in folders if (file := find_file(folder, option))), None)


def maps_of(material: Material) -> tuple[Image | None, ...]:
    return material.diffuse_map, material.specular_map, material.normal_map


def _colors(material: Material) -> tuple[Color, ...]:
    return material.ambient, material.diffuse, material.specular, material.emissive


def stored_name(name: str) -> str:
    """A material's name as both the .mesh and the XML can hold it."""
    return legal_text(name) if name.strip() else "Material"


def with_image_files(materials: Sequence[Material], folder: Path, ascii_names: bool, report: Report) -> list[Material]:
    """With each image named as its file in `folder` will be. Every material gets a diffuse image."""
    white = Image(_WHITE, encode_png(np.full((4, 4, 4), 255, np.uint8)))
    rows = []
    for material in materials:
        maps = [_available(image, folder, report) for image in maps_of(material)]
        maps[0] = maps[0] or white
        # An image in two slots is written twice, since a repeated name reads as the converters' missing map.
        rows.append([(image, maps[:slot].count(image)) if image else None for slot, image in enumerate(maps)])
    uses = list(dict.fromkeys(use for row in rows for use in row if use))
    stems = distinct_stems([safe_stem(PurePosixPath(image.name).stem, ascii_names) for image, _ in uses])
    names = {use: stem + _ending_of(use[0]) for use, stem in zip(uses, stems, strict=True)}
    if odd := [name for name in names.values() if not name.lower().endswith(_ENDINGS)]:
        report.warn(f"Many engines can't load {listed(odd)}. Save them as PNG, JPEG or DDS.")
    images = [[Image(names[use], untagged(use[0].data or b"")) if use else None for use in row] for row in rows]
    return [with_maps(material, maps) for material, maps in zip(materials, images, strict=True)]


def with_maps(material: Material, maps: Sequence[Image | None]) -> Material:
    return replace(material, diffuse_map=maps[0], specular_map=maps[1], normal_map=maps[2])


def image_files(materials: Sequence[Material]) -> dict[str, bytes]:
    return {image.name: image.data or b"" for material in materials for image in maps_of(material) if image}


def encode_materials(materials: Sequence[Material]) -> bytes:
    elements = [_element_of(m, [image.name if image else "" for image in maps_of(m)]) for m in materials]
    return encode_xml(Element("Materials", children=elements))


def _ending_of(image: Image) -> str:
    ending = PurePosixPath(image.name).suffix
    true = next((endings for mark, endings in ENGINE_IMAGES.items() if (image.data or b"").startswith(mark)), ())
    if true:
        return ending if ending.lower() in true else true[0]
    return ending if ending[1:].isalnum() and ending.isascii() and ending.lower() != ".xml" else ".img"


def _available(image: Image | None, folder: Path, report: Report) -> Image | None:
    if image is None or image.data is not None:
        return image and replace(image, path="")
    if file := find_file(folder, image.name):
        return Image(file.name, read_bytes(file))
    report.warn(
        f"The texture '{image.name}' is missing, so its materials were exported without it. "
        f"Put it in {folder} and export again."
    )
    return None


def _element_of(material: Material, files: Sequence[str]) -> Element:
    texts = [Element(tag, text=text) for tag, text in zip(_TAGS, [stored_name(material.name), *files], strict=False)]
    colors = [
        Element(tag, dict(zip("RGBA", map(number_text, color), strict=True)))
        for tag, color in zip(_COLOR_TAGS, _colors(material), strict=True)
    ]
    return Element("Material", children=texts + colors)
