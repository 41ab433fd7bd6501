"""Brings engine files into the scene."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..model._arrays import Floats
from ..model._character import Character
from ..model._errors import AnimatorError, Report
from ..model._skeleton import Skeleton
from ..nodes._build import build_tree
from ..scene import _marks as marks
from ..scene._build_action import listed
from ..scene._build_armature import file_skeleton
from ..scene._build_character import append_clips, build_actions, build_character
from ..scene._build_material import fill_material
from ..scene._build_state import all_or_nothing, leave_mode, select_only
from ..scene._character import read_character
from ..scene._rigs import actions_of, clip_name, meshes_of
from ..scene._settings import settings_of


def import_files(
    paths: Sequence[Path], report: Report, onto: Object | None = None, fold_pivots: bool = False, weld: bool = True
) -> list[Object]:
    """Returns the rigs and static roots that were made or changed. A refusal leaves the scene as it was.

    With no .mesh among `paths`, their clips, materials and graph go onto `onto`.
    """
    if not paths:
        raise AnimatorError("No file was chosen. Choose .mesh, .clip or .xml files.")
    with all_or_nothing():
        if onto and all(path.suffix.lower() != ".mesh" for path in paths):
            skeleton, to_model = _skeleton_of(onto, paths)
            characters = load_files(paths, report, skeleton)
            if not any(character.meshes for character in characters):  # a descriptor brings its own model
                for character in characters:
                    _add_to(onto, character, to_model, report)
                return [onto]
        else:
            characters = load_files(paths, report)
        leave_mode()
        models = [_build(character, report, fold_pivots, weld) for character in characters]
        select_only(models, models[0])
        return models


def save_scene(path: Path) -> None:
    """Blender writes beside the file and then renames, so a failure keeps the previous one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()))
    except RuntimeError as error:
        raise AnimatorError(f"Blender can't save {path} ({str(error).strip()}). Choose another place.") from error


def clip_actions(rig: Object, paths: Sequence[Path], report: Report) -> list[Action]:
    """An action for each clip in the .clip files, neither listed nor assigned yet."""
    skeleton, to_model = _skeleton_of(rig, paths)
    characters = load_files(paths, report, skeleton)
    return [action for each in characters for action in build_actions(rig, each.skeleton, each.clips, to_model, report)]


def _skeleton_of(rig: Object, paths: Sequence[Path]) -> tuple[Skeleton | None, Floats | None]:
    """The skeleton that the rig's clips animate in the engine, and `build_action`'s matrix into its space."""
    if rig.type != "ARMATURE":
        if clip := next((path for path in paths if path.suffix.lower() == ".clip"), None):
            raise AnimatorError(
                f"'{rig.name}' has no skeleton for {clip.name}. Select an armature, or import the clip with its .mesh."
            )
        return None, None
    if skeleton := file_skeleton(rig):
        return skeleton, np.eye(4)
    return read_character(rig, Report()).skeleton, None


def _build(character: Character, report: Report, fold_pivots: bool, weld: bool) -> Object:
    if not len(character.skeleton) and not character.meshes:
        raise AnimatorError(f"'{character.name}' holds no model. Select the model that it is for, or add its .mesh.")
    model = build_character(character, report, fold_pivots, weld)
    _set_graph(model, character, report)
    report.note(f"Imported '{model.name}': {len(character.skeleton)} bones, {len(character.clips)} clips.")
    return model


def _add_to(model: Object, character: Character, to_model: Floats | None, report: Report) -> None:
    if character.clips:
        append_clips(model, build_actions(model, character.skeleton, character.clips, to_model, report))
        report.note(f"Added {listed([clip.name for clip in character.clips])} to '{model.name}'.")
    _set_graph(model, character, report)
    if character.materials:
        _set_materials(model, character, report)


def _set_graph(model: Object, character: Character, report: Report) -> None:
    if not character.graph or model.type != "ARMATURE":
        return
    settings = settings_of(model)
    if settings.graph:
        report.note(f"'{model.name}' now plays the imported graph. '{settings.graph.name}' is kept in the file.")
    actions = {clip_name(action): action for action in actions_of(model, left_out=True)}
    settings.graph = build_tree(character.graph, actions, model.name)


def _set_materials(model: Object, character: Character, report: Report) -> None:
    """Fill in the model's materials of the same names. This can't be taken back, so it comes last."""
    slots = (slot for mesh in meshes_of(model, left_out=True) for slot in mesh.material_slots)
    used = list(dict.fromkeys(slot.material for slot in slots if slot.material and not slot.material.library))
    described = {material.name: material for material in reversed(character.materials)}
    matched = [material for material in used if marks.engine_name(material) in described]
    if not matched:
        raise AnimatorError(
            f"'{model.name}' uses none of the materials {listed(list(described))}. Select the model that they are for."
        )
    for material in matched:
        fill_material(material, described[marks.engine_name(material)], report)
    report.note(f"Updated {listed([material.name for material in matched])} on '{model.name}'.")


def load_files(paths: Sequence[Path], report: Report, skeleton: Skeleton | None = None) -> list[Character]:
    from ..formats import _load

    return _load.load_files(paths, report, skeleton)
