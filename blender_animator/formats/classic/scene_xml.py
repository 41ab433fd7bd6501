"""Changes one object in a game's scene file, and no other byte of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ...model.names import distinct_names, listed
from ..files import MAX_TEXT_BYTES, read_bytes
from .animator_xml import event_functions, model_of, scripts_of
from .descriptor import Descriptor
from .xml import Document, Element, lines_of, parse_xml

_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_STATIC_PASS, _ANIMATED_PASS = "8", "9"
_METRES = "0.01"  # scenes are in metres and models in centimetres


@dataclass(frozen=True, eq=False)
class SceneFile:
    path: Path
    data: bytes
    document: Document

    @classmethod
    def read(cls, path: Path) -> "SceneFile":
        data = read_bytes(path, MAX_TEXT_BYTES)
        document = parse_xml(data, str(path))
        if not (document.root.named("Scene") or document.root.named("Prefab")):
            raise document.root.refusal("the root is neither <Scene> nor <Prefab>", "Choose one of the game's scenes.")
        return cls(path, data, document)

    def objects(self) -> list[Element]:
        return [element for element in self.document.root.walk() if element.named("GameObject")]

    def with_object(self, name: str, descriptor: Descriptor, animator: Element | None, report: Report) -> bytes:
        """The file with this object's Animator replaced, or with the object added.

        With no `name`, it is the one object that has this model, or else a new one.
        """
        target = self._target(name.strip(), descriptor.name.strip())
        if target is None:
            taken = [element.get("name") for element in self.objects()]
            name = name.strip() or distinct_names([*taken, descriptor.name.strip()], "_")[-1]
            report.note(f"Added the object '{name}' to {self.path.name}.")
            _check_scripts(name, (), animator, self.path, report)
            return self._inserted(_new_object(name, descriptor, animator), self.document.root, None)
        name, old = target.get("name"), target.first("Animator")
        if animator is None:
            if old:
                report.warn(f"{descriptor.name} has no clips now. Remove the Animator of '{name}' in {self.path.name}.")
            return self.data
        report.note(f"Updated the Animator of '{name}' in {self.path.name}.")
        _check_scripts(name, scripts_of(target), animator, self.path, report)
        if old:
            return self._spliced(old.start, self._end_of(old), self._text_of(animator, self._indent_of(old)))
        if any(element.get("pass") == _STATIC_PASS for element in target.walk()):
            report.warn(f"'{name}' in {self.path.name} is drawn by the static RenderPass. Change its pass from 8 to 9.")
        return self._inserted(animator, target, target.first("MeshRenderer"))

    def others_playing(self, model: str, name: str) -> list[str]:
        """The objects besides `name` that have an Animator for this model."""
        target = self._target(name.strip(), model.strip())
        users = [owner for owner in self.objects() if model_of(owner) == model.strip() and owner.first("Animator")]
        return [owner.get("name") for owner in users if owner is not target]

    def _target(self, name: str, model: str) -> Element | None:
        found = [owner for owner in self.objects() if (owner.get("name") == name if name else model_of(owner) == model)]
        if len(found) > 1 and name:
            raise AnimatorError(f"{self.path} has {len(found)} objects called '{name}'. Give them distinct names.")
        if len(found) > 1:
            names = listed([owner.get("name") for owner in found])
            raise AnimatorError(
                f"{self.path} has several objects with the model '{model}': {names}. Name the one to update."
            )
        if found and model_of(found[0]) != model:
            has = f"the model '{model_of(found[0])}'" if model_of(found[0]) else "no model"
            raise AnimatorError(
                f"'{name}' in {self.path} has {has}, so an Animator for '{model}' doesn't fit it. "
                "Choose another object, or a new name to add one."
            )
        return found[0] if found else None

    def _inserted(self, element: Element, parent: Element, after: Element | None) -> bytes:
        """After the given child or the last one, and after a comment that shares its line."""
        source, outer = self.document.source, self._indent_of(parent)
        after = after or next(reversed(parent.children), None)
        indent = self._indent_of(after) if after else outer + self._step()
        text = self._newline() + indent + self._text_of(element, indent)
        if after:
            end = self._end_of(after)
            comment = re.compile(rb"[ \t]*<!--[^\n]*?-->").match(source, end)
            return self._spliced(at := comment.end() if comment else end, at, text)
        opened = self._start_tag_end(parent)
        if source[opened - 2 : opened] == b"/>":
            return self._spliced(opened - 2, opened, f">{text}{self._newline()}{outer}</{parent.tag}>")
        return self._spliced(
            opened, opened, text + ("" if b"\n" in source[opened : parent.closing] else self._newline())
        )

    def _spliced(self, start: int, end: int, text: str) -> bytes:
        """The offsets are in the UTF-8 source; the bytes around them are the file's own."""
        source, encoding = self.document.source, self.document.encoding
        start, end = (len(source[:offset].decode().encode(encoding)) for offset in (start, end))
        return self.data[:start] + text.encode(encoding, "xmlcharrefreplace") + self.data[end:]

    def _text_of(self, element: Element, indent: str) -> str:
        return (self._newline() + indent).join(lines_of(element, self._step()))

    def _newline(self) -> str:
        return "\r\n" if b"\r\n" in self.document.source else "\n"

    def _step(self) -> str:
        return next((self._indent_of(child) for child in self.document.root.children), "") or "    "

    def _indent_of(self, element: Element) -> str:
        before = self.document.source[self.document.source.rfind(b"\n", 0, element.start) + 1 : element.start]
        return "" if before.strip() else before.decode()

    def _start_tag_end(self, element: Element) -> int:
        return next(_START_TAG.finditer(self.document.source, element.start)).end()

    def _end_of(self, element: Element) -> int:
        opened, source = self._start_tag_end(element), self.document.source
        return opened if source[opened - 2 : opened] == b"/>" else source.index(b">", element.closing) + 1


def object_models(path: Path) -> list[tuple[str, str]]:
    """The name and model of each object in a scene that has one."""
    return [(owner.get("name"), model_of(owner)) for owner in SceneFile.read(path).objects() if model_of(owner)]


def _check_scripts(name: str, scripts: tuple[str, ...], animator: Element | None, path: Path, report: Report) -> None:
    functions = event_functions(animator)
    for script in sorted({function.rpartition("::")[0] for function in functions} - {"", *scripts}):
        dropped = listed([function for function in functions if function.startswith(f"{script}::")])
        report.warn(
            f"'{name}' in {path.name} lacks the script {script}, so the engine drops the events {dropped}. "
            f'Add <Script type="{script}"/> to it.'
        )


def _new_object(name: str, descriptor: Descriptor, animator: Element | None) -> Element:
    values = {"pos": "0", "rot": "0", "scale": _METRES}
    transform = Element("Transform", {part + axis: value for part, value in values.items() for axis in "XYZ"})
    solid_and_back_culled = {"fillMode": "3", "cullMode": "3", "frontCounterClockwise": "false"}
    renderer = Element(
        "MeshRenderer",
        {"useEnvironmentMap": "false", **solid_and_back_culled, "model": descriptor.name},
        [Element("RenderPass", {"pass": _ANIMATED_PASS if animator else _STATIC_PASS, "depthStencilState": "0"})],
    )
    return Element("GameObject", {"name": name}, [transform, renderer, *filter(None, [animator])])
