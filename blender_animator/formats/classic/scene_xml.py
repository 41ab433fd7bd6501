"""Changes one object in a game's scene file, and no other byte of it."""

from pathlib import Path
from typing import Self

from ...model.errors import AnimatorError, Report
from ...model.names import distinct_names, listed
from .animator_xml import event_functions, model_of, scripts_of
from .descriptor import Descriptor
from .xml import Element, encode_xml
from .xml_editing import XmlFile

_STATIC_PASS, _ANIMATED_PASS = "8", "9"
_METRES = "0.01"  # scenes are in metres and models in centimetres


class SceneFile(XmlFile):
    @classmethod
    def read(cls, path: Path) -> Self:
        scene = super().read(path)
        root = scene.document.root
        if not (root.named("Scene") or root.named("Prefab")):
            raise root.refusal("the root is neither <Scene> nor <Prefab>", "Choose one of the game's scenes.")
        return scene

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
            return self.inserted([_new_object(name, descriptor, animator)], self.document.root, None)
        name, old = target.get("name"), target.first("Animator")
        if animator is None:
            if old:
                report.warn(f"{descriptor.name} has no clips now. Remove the Animator of '{name}' in {self.path.name}.")
            return self.data
        report.note(f"Updated the Animator of '{name}' in {self.path.name}.")
        _check_scripts(name, scripts_of(target), animator, self.path, report)
        if old:
            return self.data if encode_xml(old) == encode_xml(animator) else self.replaced(old, animator)
        if any(element.get("pass") == _STATIC_PASS for element in target.walk()):
            report.warn(f"'{name}' in {self.path.name} is drawn by the static RenderPass. Change its pass from 8 to 9.")
        return self.inserted([animator], target, target.first("MeshRenderer"))

    def animator_of(self, name: str, model: str) -> Element | None:
        """The one that `with_object` would replace."""
        target = self._target(name.strip(), model.strip())
        return target and target.first("Animator")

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
