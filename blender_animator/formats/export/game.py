"""What an export into a game's folders adds: the descriptor where the engine reads it, and the scene's object."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ..classic.animator_xml import event_functions, spell_events, struct_scripts
from ..classic.cpp_events import declared_structs, registered_functions
from ..classic.descriptor import ANIMATED_SHADER, STATIC_SHADER, Descriptor, descriptor_of, encode_descriptor
from ..classic.descriptor_editing import updated_descriptor
from ..classic.scene_xml import SceneFile
from ..classic.xml import encode_xml
from ..classic.xml_editing import XmlFile
from ..files import entries, find
from ..folder.checksums import checksum
from ..folder.layout import ANIMATOR, GAME_DESCRIPTORS, Game, Layout, descriptor_folders, game_descriptor
from ..folder.record import Record
from ..names import distinct_stems
from .plan import Plan

# The descriptors that the game writes anew when it starts: file and model name.
_REWRITTEN = {
    "KachujinModel.xml": "Kachujin",
    "DreyarModel.xml": "Dreyar",
    "MariaModel.xml": "Maria",
    "SoldierModel.xml": "Soldier",
    "ElyAnimsModel.xml": "Ely",
    "TowerModel.xml": "TowerModel",
    "HouseModel.xml": "HouseModel",
    "Cottage.xml": "CottageModel",
    "SMG.xml": "SMGModel",
}


def game_folders(chosen: Path, descriptors: Path | None = None) -> tuple[Path, Path]:
    """The folder that holds Models and Textures, and that of the descriptors. `chosen` is the former or its parent."""
    if not chosen.is_dir():
        raise AnimatorError(f"The game's folder {chosen} doesn't exist. Choose the one that holds Resources.")
    is_resources = chosen.name.lower() == "resources" or find(chosen, "Models")
    resources = find(chosen, "Resources") or (chosen if is_resources else chosen / "Resources")
    return resources, descriptors or usual_descriptors(resources)


def game_root_of(scene: Path) -> Path | None:
    """The folder that holds Resources, for a scene in ROOT/Resource/Scene or ROOT/PROJECT/Resource/Scene."""
    return next((folder for folder in scene.absolute().parents[:4] if find(folder, "Resources")), None)


def usual_descriptors(resources: Path) -> Path:
    root = resources.absolute().parent
    return next(descriptor_folders([root]), root / GAME_DESCRIPTORS)


@dataclass
class GameEdits:
    """The game's own files as they are to become. We own only the parts of them that we put there."""

    placed: dict[str, str]  # checksums of those parts, by where they are
    files: dict[Path, bytes] = field(default_factory=dict)
    harmless: dict[Path, bytes] = field(default_factory=dict)  # files as they were read, if nothing in them is lost


def game_edits(
    plan: Plan, character: Character, layout: Layout, game: Game, record: Record, report: Report
) -> GameEdits:
    edits, scene = GameEdits(dict(record.placed)), SceneFile.read(game.scene) if game.scene else None
    # An export's own Animator and descriptor files hold the same text, which is all that version 0.1.0 recorded.
    ours = {*record.placed.values(), *record.files.values()}
    path, descriptor = _descriptor_for(plan, layout, game, report)
    if plan.descriptor:
        _edit_descriptor(edits, path, descriptor, layout, ours)
        if descriptor.name in _REWRITTEN.values() or path.name.lower() in map(str.lower, _REWRITTEN):
            report.warn(
                f"The game rewrites its descriptor for '{descriptor.name}' ({path.name}) from its C++ source at every "
                "start, so this export's clip list would be lost. Export under another name, or edit that source."
            )
    if layout.file(".mesh") in plan.files and len({mesh.material for mesh in character.meshes}) > 1:
        report.warn(
            f"{character.name} has several materials, and the engine with the Animator draws only the first. "
            "Turn on Single Material (--single-material) for that engine."
        )
    if plan.animator and event_functions(plan.animator):
        known = struct_scripts(scene.document.root) if scene else set()
        spell_events(plan.animator, declared_structs(game.source) if game.source else known)
        plan.files[layout.file(ANIMATOR)] = encode_xml(plan.animator)
    if game.source and (functions := event_functions(plan.animator)):
        registered = registered_functions(game.source)
        if unknown := [function for function in functions if function not in registered]:
            report.warn(
                f"{listed(unknown)} aren't registered in {game.source}, so the engine drops those events. "
                "Add REGISTER_MONOBEHAVIOR_METHOD(Script, Method) for each."
            )
    if scene is None or not plan.has_animator_part:
        return edits
    if descriptor.clips and plan.animator is None:
        report.warn(f"{scene.path.name} was left as it is, because the classic engine can't play this graph.")
        return edits
    _edit_scene(edits, scene, game.object_name, descriptor, plan, ours, report)
    if plan.reordered and (others := scene.others_playing(descriptor.name, game.object_name)):
        report.warn(f"{listed(others)} in {scene.path.name} still use the old animIndex values. Update them too.")
    return edits


def _edit_descriptor(edits: GameEdits, path: Path, new: Descriptor, layout: Layout, ours: set[str]) -> None:
    def mark(descriptor: Descriptor) -> str:
        return checksum(encode_descriptor(replace(descriptor, name=layout.name, shader="")))

    if not path.is_file():
        edits.files[path], edits.placed[path.name] = encode_descriptor(new), mark(new)
        return
    file, path = XmlFile.read(path), path.resolve() if path.is_symlink() else path
    old, data = descriptor_of(file.document.root), updated_descriptor(file, new)
    edits.files[path], edits.placed[path.name] = data, mark(new)
    before, after = file.document.source, XmlFile.of(path, data).document.source
    only_grows = replace(old, shader="") == replace(new, shader="", clips=new.clips[: len(old.clips)])
    keeps_notes = all(after.count(sign) >= before.count(sign) for sign in (b"<!--", b"="))  # comments and attributes
    if keeps_notes and (mark(old) in ours or (only_grows and bool(old.clips) == bool(new.clips))):
        edits.harmless[path] = file.data


def _edit_scene(
    edits: GameEdits, scene: SceneFile, name: str, descriptor: Descriptor, plan: Plan, ours: set[str], report: Report
) -> None:
    path, old = scene.path.resolve(), scene.animator_of(name, descriptor.name)
    edits.files[path] = scene.with_object(name, descriptor, plan.animator, report)
    if plan.animator:
        edits.placed[f"{path.name}/{name.strip()}"] = checksum(encode_xml(plan.animator))
    if old is None or (b"<!--" not in scene.source_of(old) and checksum(encode_xml(old)) in ours):
        edits.harmless[path] = scene.data


def _descriptor_for(plan: Plan, layout: Layout, game: Game, report: Report) -> tuple[Path, Descriptor]:
    """One that is already there keeps its file and its name, which scenes refer to, and a shader of its own."""
    found = game_descriptor(layout, report)
    if found and plan.descriptor:
        path, old = found
        shader = "" if old.shader in (ANIMATED_SHADER, STATIC_SHADER) else old.shader
        material = plan.descriptor.material if layout.materials in plan.files else old.material
        return path, replace(plan.descriptor, name=old.name or plan.descriptor.name, shader=shader, material=material)
    if found:
        return found
    if plan.descriptor is None:
        raise AnimatorError(f"{game.descriptors} has no descriptor for {layout.name} yet. Export everything once.")
    (stem,) = distinct_stems([f"{layout.stem}Model"], [path.stem for path in entries(game.descriptors)])
    return game.descriptors / f"{stem}.xml", plan.descriptor
