"""What an export into a game's folders adds: the descriptor where the engine reads it, and the scene's object."""

from dataclasses import replace
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ..classic.animator_xml import event_functions
from ..classic.cpp_events import registered_functions
from ..classic.descriptor import ANIMATED_SHADER, STATIC_SHADER, Descriptor, encode_descriptor
from ..classic.scene_xml import SceneFile
from ..files import entries, find
from ..folder.layout import GAME_DESCRIPTORS, Game, Layout, descriptor_folders, game_descriptor
from ..names import distinct_stems
from .plan import Plan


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


def game_files(plan: Plan, character: Character, layout: Layout, game: Game, report: Report) -> dict[Path, bytes]:
    scene = SceneFile.read(game.scene) if game.scene else None
    path, descriptor = _descriptor_for(plan, layout, game, report)
    files = {path: encode_descriptor(descriptor)} if plan.descriptor else {}
    if layout.file(".mesh") in plan.files and len({mesh.material for mesh in character.meshes}) > 1:
        report.warn(
            f"{character.name} has several materials, and the engine with the Animator draws only the first. "
            "Turn on Single Material (--single-material) for that engine."
        )
    if game.source and (functions := event_functions(plan.animator)):
        registered = registered_functions(game.source)
        if unknown := [function for function in functions if function not in registered]:
            report.warn(
                f"{listed(unknown)} aren't registered in {game.source}, so the engine drops those events. "
                "Add REGISTER_MONOBEHAVIOR_METHOD(Script, Method) for each."
            )
    if scene is None or not plan.has_animator_part:
        return files
    if descriptor.clips and plan.animator is None:
        report.warn(f"{scene.path.name} was left as it is, because the classic engine can't play this graph.")
        return files
    files[scene.path.resolve()] = scene.with_object(game.object_name, descriptor, plan.animator, report)
    if plan.reordered and (others := scene.others_playing(descriptor.name, game.object_name)):
        report.warn(f"{listed(others)} in {scene.path.name} still use the old animIndex values. Update them too.")
    return files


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
