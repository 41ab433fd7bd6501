"""The model descriptor, which names a model's files and fixes its animIndex order."""

from dataclasses import dataclass
from pathlib import Path

from ..files import path_parts
from .xml import Element, encode_xml, read_xml

USUAL_BONES, USUAL_FRAMES = 250, 500  # the most that classic engines hold
MAX_CLIPS = 4096
ANIMATED_SHADER, STATIC_SHADER = "AnimatedMesh_Shader", "StaticMesh_Shader"


@dataclass(frozen=True)
class Descriptor:
    """Its paths have no extension, and start from the Models or the Textures folder."""

    name: str  # what a scene's MeshRenderer calls the model
    mesh: str
    material: str
    clips: tuple[str, ...] = ()  # in animIndex order
    shader: str = ""  # empty for the usual one


def read_descriptor(path: Path) -> Descriptor:
    return descriptor_of(read_xml(path).root)


def descriptor_of(root: Element) -> Descriptor:
    if not root.named("Model"):
        raise root.refusal("this is not a model descriptor, whose root is <Model>", "Check the path.")
    if not path_parts(root.text_of("Path")):
        raise root.refusal("<Path> is missing or empty", "Give the mesh's folder and name, such as Hero/Hero.")
    clips = [element for element in root.walk() if element.named("Animation")]
    if len(clips) > MAX_CLIPS:
        raise root.refusal(f"{len(clips):,} clips are listed, and the limit is {MAX_CLIPS:,}", "Split the model.")
    for element in clips:
        if not path_parts(element.text):
            raise element.refusal("no clip is named, which would shift every later animIndex", "Name one or remove it.")
    return Descriptor(
        root.text_of("Name"),
        _tidy(root.text_of("Path")),
        _tidy(root.text_of("Material")),
        tuple(_tidy(element.text) for element in clips),
        root.text_of("Shader"),
    )


def encode_descriptor(descriptor: Descriptor) -> bytes:
    shader = descriptor.shader or (ANIMATED_SHADER if descriptor.clips else STATIC_SHADER)
    texts = {"Name": descriptor.name, "Path": descriptor.mesh, "Shader": shader, "Material": descriptor.material}
    children = [Element(tag, text=text) for tag, text in texts.items()]
    if descriptor.clips:
        children.append(Element("Animations", children=[Element("Animation", text=clip) for clip in descriptor.clips]))
    return encode_xml(Element("Model", children=children))


def _tidy(path: str) -> str:
    return "/".join(path_parts(path))
