"""Changes parts of someone else's XML file, and no other byte of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..files import MAX_TEXT_BYTES, read_bytes
from .xml import Document, Element, lines_of, parse_xml

_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_REMARK = re.compile(rb"[ \t]*<!--[^\n]*?-->")


@dataclass(frozen=True, eq=False)
class XmlFile:
    path: Path
    data: bytes
    document: Document

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.of(path, read_bytes(path, MAX_TEXT_BYTES))

    @classmethod
    def of(cls, path: Path, data: bytes) -> Self:
        return cls(path, data, parse_xml(data, str(path)))

    def replaced(self, old: Element, new: Element) -> bytes:
        return self.spliced(old.start, self.end_of(old), self.text_of(new, self.indent_of(old)))

    def inserted(self, elements: Sequence[Element], parent: Element, after: Element | None) -> bytes:
        """After the given child or the last one, and after a comment that shares its line."""
        source, outer = self.document.source, self.indent_of(parent)
        after = after or next(reversed(parent.children), None)
        indent = self.indent_of(after) if after else outer + self._step()
        text = "".join(self.newline() + indent + self.text_of(element, indent) for element in elements)
        if after:
            return self.spliced(at := self.end_of_remark(after), at, text)
        opened = self._start_tag_end(parent)
        if source[opened - 2 : opened] == b"/>":
            return self.spliced(opened - 2, opened, f">{text}{self.newline()}{outer}</{parent.tag}>")
        return self.spliced(opened, opened, text + ("" if b"\n" in source[opened : parent.closing] else self.newline()))

    def spliced(self, start: int, end: int, text: str) -> bytes:
        """The offsets are in the UTF-8 source; the bytes around them are the file's own."""
        source, encoding = self.document.source, self.document.encoding
        start, end = (len(source[:offset].decode().encode(encoding)) for offset in (start, end))
        return self.data[:start] + text.encode(encoding, "xmlcharrefreplace") + self.data[end:]

    def text_of(self, element: Element, indent: str) -> str:
        return (self.newline() + indent).join(lines_of(element, self._step()))

    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.document.source else "\n"

    def _step(self) -> str:
        return next((self.indent_of(child) for child in self.document.root.children), "") or "    "

    def indent_of(self, element: Element) -> str:
        before = self.document.source[self.document.source.rfind(b"\n", 0, element.start) + 1 : element.start]
        return "" if before.strip() else before.decode()

    def _start_tag_end(self, element: Element) -> int:
        return next(_START_TAG.finditer(self.document.source, element.start)).end()

    def end_of(self, element: Element) -> int:
        opened, source = self._start_tag_end(element), self.document.source
        return opened if source[opened - 2 : opened] == b"/>" else source.index(b">", element.closing) + 1

    def end_of_remark(self, element: Element) -> int:
        """The end of the comment that follows the element on its line, or else of the element."""
        end = self.end_of(element)
        comment = _REMARK.match(self.document.source, end)
        return comment.end() if comment else end

    def source_of(self, element: Element) -> bytes:
        return self.document.source[element.start : self.end_of(element)]
