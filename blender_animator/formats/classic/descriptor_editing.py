"""Updates a game's descriptor, and keeps its comments, layout, encoding and elements of the game's own."""

from itertools import pairwise

from .descriptor import ANIMATED_SHADER, STATIC_SHADER, Descriptor, descriptor_of
from .xml import Element
from .xml_editing import XmlFile


def updated_descriptor(file: XmlFile, new: Descriptor) -> bytes:
    old = descriptor_of(file.document.root)
    shader = new.shader or (ANIMATED_SHADER if new.clips else STATIC_SHADER)
    texts = {
        "Name": (old.name, new.name),
        "Path": (old.mesh, new.mesh),
        "Shader": (old.shader, shader),
        "Material": (old.material, new.material),
    }
    for tag, (before, text) in texts.items():
        if text != before:
            root = file.document.root
            there = root.first(tag)
            element = Element(there.tag if there else tag, text=text)
            file = XmlFile.of(
                file.path, file.replaced(there, element) if there else file.inserted([element], root, None)
            )
    return file.data if old.clips == new.clips else _with_clips(file, old.clips, new.clips)


def _with_clips(file: XmlFile, old: tuple[str, ...], new: tuple[str, ...]) -> bytes:
    """A clip that moves takes along the comment on its line."""
    root, source = file.document.root, file.document.source
    slots = [element for element in root.walk() if element.named("Animation")]
    if not slots:
        added, holder = [Element("Animation", text=clip) for clip in new], root.first("Animations")
        return file.inserted(added if holder else [Element("Animations", children=added)], holder or root, None)
    spans = [(slot.start, file.end_of_remark(slot)) for slot in slots]
    known = {clip: source[start:end].decode() for clip, (start, end) in zip(old, spans, strict=True)}
    texts = [known.get(clip) or file.text_of(Element("Animation", text=clip), "") for clip in new]
    gaps = [source[before[1] : after[0]].decode() for before, after in pairwise(spans)]
    line = file.newline() + file.indent_of(slots[-1])
    gaps = ["", *gaps, *[line] * (len(new) - len(old))]
    kept = [gap + text for gap, text in zip(gaps, texts, strict=False)] + [gap.rstrip() for gap in gaps[len(new) :]]
    return file.spliced(spans[0][0], spans[-1][1], "".join(kept))
