"""XML as people save it, and as engines read it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np

from ...model.errors import AnimatorError
from ..files import MAX_TEXT_BYTES, read_bytes
from ..text import decode_text

MAX_DEPTH = 64
MAX_ELEMENTS = 500_000

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_PROLOGUE = re.compile(r"[\s\ufeff]*(?:<!--.*?-->\s*)??<\?xml\s[^>]*>|[\s\ufeff]*", re.DOTALL | re.IGNORECASE)
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBER = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)f?", re.IGNORECASE)
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
_FLAGS = {"true": True, "false": False, "1": True, "0": False}


@dataclass(eq=False)
class Element:
    """Lookups ignore letter case and stray spaces."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    text: str = ""
    place: str = ""  # file and line, for messages
    start: int = 0  # offset of the start tag in Document.source
    closing: int = 0  # offset of the end tag; in an empty-element tag, of what follows it

    def named(self, tag: str) -> bool:
        return self.tag.lower() == tag.lower()

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.named(tag)]

    def first(self, tag: str) -> "Element | None":
        return next(iter(self.all(tag)), None)

    def text_of(self, tag: str) -> str:
        child = self.first(tag)
        return child.text.strip() if child else ""

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def get(self, name: str) -> str:
        return next((value.strip() for key, value in self.attributes.items() if key.lower() == name.lower()), "")

    def number(self, name: str, default: float) -> float:
        """Also reads C++ literals such as 0.8f, and true and false as 1 and 0."""
        value = self.get(name)
        if not value or value.lower() in _FLAGS:
            return float(_FLAGS.get(value.lower(), default))
        match = _NUMBER.fullmatch(value)
        if not match or not abs(float(match[1])) <= float(np.finfo(np.float32).max):
            raise self.refusal(f'{name}="{value[:40]}" is not a finite number', "Write one such as 0.5.")
        return float(match[1])

    def whole(self, name: str, default: int) -> int:
        value = self.number(name, default)
        if value != math.floor(value):
            raise self.refusal(f'{name}="{self.get(name)}" is not a whole number', "Correct it.")
        return int(value)

    def flag(self, name: str) -> bool:
        value = self.get(name).lower()
        if value and value not in _FLAGS:
            raise self.refusal(f'{name}="{value[:40]}" is neither true nor false', "Write one of those.")
        return _FLAGS.get(value, False)

    def refusal(self, cause: str, way_out: str) -> AnimatorError:
        return AnimatorError(f"{self.place}: in <{self.tag}>, {cause}. {way_out}")


@dataclass(frozen=True, eq=False)
class Document:
    root: Element
    source: bytes  # the whole text as UTF-8, whatever it was saved as
    encoding: str


def read_xml(path: Path) -> Document:
    return parse_xml(read_bytes(path, MAX_TEXT_BYTES), str(path))


def parse_xml(data: bytes, label: str) -> Document:
    """Refuses entity declarations, so nothing expands and no other file is opened."""
    try:
        source, encoding = decode_text(data)
    except UnicodeDecodeError as error:
        raise AnimatorError(f"{label} is cut off or not text ({error.reason}). Save it again as UTF-8.") from error
    # The declaration is spent by now, and expat would refuse one that is misplaced. Blanks keep every offset.
    prologue = next(_PROLOGUE.finditer(source))[0].encode()
    encoded = source.encode()
    builder = _Builder(label)
    try:
        builder.parser.Parse(re.sub(rb"[^\n]", b" ", prologue) + encoded[len(prologue) :].rstrip(b"\0\x1a"), True)
    except expat.ExpatError as error:
        raise AnimatorError(f"{label} is cut off or not well-formed XML: {error}. Correct that place.") from error
    return Document(builder.open[0].children[0], encoded, encoding)


class _Builder:
    def __init__(self, label: str) -> None:
        self.label, self.count = label, 0
        self.open = [Element("")]
        self.texts: list[list[str]] = [[]]
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = lambda text: self.texts[-1].append(text)
        self.parser.EntityDeclHandler = self.parser.AttlistDeclHandler = self._declaration

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.count += 1
        if len(self.open) > MAX_DEPTH or self.count > MAX_ELEMENTS:
            raise AnimatorError(
                f"{self.label} is past the limits of {MAX_DEPTH} nested levels and {MAX_ELEMENTS:,} elements. Split it."
            )
        place = f"{self.label}, line {self.parser.CurrentLineNumber}"
        element = Element(tag, attributes, place=place, start=self.parser.CurrentByteIndex)
        self.open[-1].children.append(element)
        self.open.append(element)
        self.texts.append([])

    def _end(self, _tag: str) -> None:
        element = self.open.pop()
        element.text, element.closing = "".join(self.texts.pop()), self.parser.CurrentByteIndex

    def _declaration(self, *_details: object) -> None:
        raise AnimatorError(
            f"{self.label} declares an XML entity or attribute default, which could expand without limit. "
            "Remove its DOCTYPE."
        )


def legal_text(text: str) -> str:
    """Without the control characters that no XML file can hold."""
    return _ILLEGAL.sub("_", text)


def number_text(value: float) -> str:
    """The shortest decimal that gives the engine the same single-precision number."""
    if not abs(value) <= float(np.finfo(np.float32).max):
        raise AnimatorError(
            f"A material or the Animator holds the value {value}, which engines can't read. Correct it."
        )
    return np.format_float_positional(np.float32(value), trim="-")


def flag_text(value: object) -> str:
    return "true" if value else "false"


def lines_of(element: Element, indent: str = "    ") -> list[str]:
    head = element.tag + "".join(f' {key}="{_escaped(value)}"' for key, value in element.attributes.items())
    if element.children:
        inside = [indent + line for child in element.children for line in lines_of(child, indent)]
        return [f"<{head}>", *inside, f"</{element.tag}>"]
    return [f"<{head}/>" if element.attributes else f"<{head}>{_escaped(element.text)}</{element.tag}>"]


def encode_xml(root: Element) -> bytes:
    return "\n".join([_DECLARATION, *lines_of(root), ""]).encode()


def _escaped(text: str) -> str:
    return legal_text(text).translate(_ESCAPES)
