"""Brings engine files into the scene."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..formats.files import make_folder
from ..formats.folder.backups import replacing
from ..formats.load.character import kind_of, load_files
from ..model.character import Character
from ..model.errors import AnimatorError, Report
from ..model.graph import Graph
from ..model.mesh import Material
from ..model.names import counted, listed
from ..nodes.build import build_tree
from ..scene import marks
from ..scene.chatter import quietly
from ..scene.properties.export import settings_of
from ..scene.properties.locomotion.conversion import write_locomotion
from ..scene.properties.rigs import actions_of, clip_name, meshes_of
from ..scene.read.character import read_character
from ..scene.read.evaluator import edits_applied
from ..scene.write.armature import file_skeleton
from ..scene.write.character import append_clips, build_actions, build_character
from ..scene.write.material import fill_material
from ..scene.write.state import all_or_nothing, leave_mode, select_only


def import_files(
    paths: Sequence[Path], report: Report, onto: Object | None = None, fold_pivots: bool = False, weld: bool = True
) -> list[Object]:
    """Returns the rigs and static roots that were made or changed. A refusal leaves the scene as it was.

    With no .mesh among `paths`, their clips, materials and graph go onto `onto`.
    """
    if not paths:
        raise AnimatorError("No file was chosen. Choose .mesh, .clip or .xml files.")
    kinds = {path: "mesh" if path.is_dir() else kind_of(path) for path in paths}
    with all_or_nothing():
        if onto and {"mesh", "descriptor"}.isdisjoint(kinds.values()):
            with edits_applied():
                _add_to(onto, kinds, report)
            return [onto]
        characters = load_files(paths, report)
        leave_mode()
        models = [_build(character, report, fold_pivots, weld) for character in characters]
        select_only(models, models[0])
        return models


def save_scene(path: Path, report: Report) -> None:
    """Blender writes beside the file and then renames, so a failure keeps the previous one."""
    make_folder(path.parent)
    preferences = bpy.context.preferences.filepaths
    versions, preferences.save_version = preferences.save_version, 0  # or Blender would overwrite a .blend1
    try:
        with replacing(path, report), quietly():
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()))
    except RuntimeError as error:
        raise AnimatorError(f"Blender can't save {path} ({str(error).strip()}). Choose another place.") from error
    finally:
        preferences.save_version = versions


def clip_actions(rig: Object, paths: Sequence[Path], report: Report) -> list[Action]:
    """An action for each clip in the .clip files, neither listed nor assigned yet."""
    if rig.type != "ARMATURE":
        raise AnimatorError(
            f"'{rig.name}' has no skeleton for {paths[0].name}. Select an armature, or import the clip with its .mesh."
        )
    # A rig made in Blender takes the clips that it exports.
    imported = file_skeleton(rig)
    (character,) = load_files(paths, report, imported or read_character(rig, Report()).skeleton)
    return build_actions(rig, character.skeleton, character.clips, np.eye(4) if imported else None, report)


def _build(character: Character, report: Report, fold_pivots: bool, weld: bool) -> Object:
    if not len(character.skeleton):
        raise AnimatorError(
            f"'{character.name}' holds no model. Select the model that it is for, or choose it together with its .mesh."
        )
    model = build_character(character, report, fold_pivots, weld)
    if character.graph and model.type == "ARMATURE":
        _set_graph(model, character.graph, report)
    if character.locomotion and model.type == "ARMATURE":
        write_locomotion(model, character.locomotion)
    bones, clips = counted(len(character.skeleton), "bone"), counted(len(character.clips), "clip")
    report.note(f"Imported '{model.name}': {bones}, {clips}.")
    return model


def _add_to(model: Object, kinds: Mapping[Path, str], report: Report) -> None:
    """All that can be refused comes before the first change to what the model already has."""
    clips, graphs, libraries = (
        [path for path in kinds if kinds[path] == kind] for kind in ("clip", "graph", "materials")
    )
    if graphs and model.type != "ARMATURE":
        raise AnimatorError(f"'{model.name}' has no skeleton for {graphs[0].name} to animate. Select an armature.")
    materials = _paired(model, [each for path in libraries for each in load_files([path], report)[0].materials])
    before = actions_of(model) if graphs else []
    added = clip_actions(model, clips, report) if clips else []
    order = [clip_name(action) for action in before + added] if graphs else []
    graph = load_files(graphs[-1:], report, clip_order=order)[0].graph if graphs else None

    if added:
        append_clips(model, added)
        report.note(f"Added {listed([action.name for action in added])} to '{model.name}'.")
    if graph:
        _set_graph(model, graph, report)
    for target, material in materials.items():
        fill_material(target, material, report)
        report.note(f"Updated the material '{target.name}'.")


def _set_graph(model: Object, graph: Graph, report: Report) -> None:
    settings = settings_of(model)
    if settings.graph:
        report.note(f"'{model.name}' now plays the imported graph. '{settings.graph.name}' is kept in the file.")
    actions = {clip_name(action): action for action in actions_of(model, left_out=True)}
    settings.graph = build_tree(graph, actions, model.name)


def _paired(model: Object, materials: Sequence[Material]) -> dict[bpy.types.Material, Material]:
    """The model's materials that have a namesake among `materials`."""
    if not materials:
        return {}
    slots = (slot for mesh in meshes_of(model, left_out=True) for slot in mesh.material_slots)
    used = {slot.material: marks.engine_name(slot.material).strip() for slot in slots if slot.material}
    described = {material.name: material for material in reversed(materials)}
    pairs = {target: described[name] for target, name in used.items() if name in described and not target.library}
    if not pairs:
        raise AnimatorError(
            f"'{model.name}' uses none of the materials {listed(list(described))}. Select the model that they are for."
        )
    return pairs
