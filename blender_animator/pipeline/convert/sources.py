"""Opens any source that can be exported."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Action, Object

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ...scene import marks
from ...scene.properties.bone_map import bone_map_of
from ...scene.properties.cast import Cast
from ...scene.properties.export import set_clip_order
from ...scene.properties.relations import ancestors_of
from ...scene.properties.rigs import armature_of, character_of, drawn_of, meshes_of, outermost
from ...scene.properties.visibility import is_drawable
from ...scene.sources.animated_nodes import bake_nodes
from ...scene.sources.bvh import read_bvh
from ...scene.sources.importers import SUFFIXES, Loaded, is_unnamed, load_file
from ...scene.sources.shape_takes import keep_shape_takes, shape_takes_of, stash_shape_takes
from ...scene.versions import HAS_SLOTS, copy_to_slot, fcurves_of
from ...scene.write.body import SKIN, add_body, body_of
from ...scene.write.character import build_character
from ...scene.write.state import data_of, new_object, select_only
from ..importing import import_files
from .animations import add_animations, require_file
from .blend import open_blend
from .bone_maps import load_bone_map

__all__ = ["add_animations", "import_capture", "open_source"]

_SOURCE_SUFFIXES = (".blend", *SUFFIXES, ".bvh", ".mesh")


def open_source(
    source: Path,
    more: Sequence[Path],
    report: Report,
    trust_scripts: bool = False,
    bone_map: Path | None = None,
    always_retarget: bool = False,
) -> Object:
    """Load `source` into the empty scene, with the takes of `more`. Returns the rig, or a static model's root."""
    require_file(source, _SOURCE_SUFFIXES)
    suffix = source.suffix.lower()
    if suffix == ".blend":
        open_blend(source, report, trust_scripts)
        model = _model_among(list(bpy.context.scene.objects), source, report)
    elif suffix == ".bvh":
        model = import_capture(source, report)
    elif suffix == ".mesh":
        beside = [path for path in more if path.suffix.lower() in (".clip", ".xml", ".material")]
        model = import_files([source, *beside], report)[0]
        more = [path for path in more if path not in beside]
    else:
        model = _convert(source, report)
    if bone_map:
        load_bone_map(model, bone_map, report)
    if always_retarget:
        bone_map_of(model).always = True
    if more:
        add_animations(model, more, report)
    if model.type == "ARMATURE" and not drawn_of(model, left_out=True):
        add_body(model, report)
        report.note(f"{source.name} has a skeleton but no mesh, so it was given a simple body.")
    return model


def import_capture(path: Path, report: Report) -> Object:
    """A BVH file as a rig with a simple body and one action."""
    capture = read_bvh(path, report)
    skeleton = capture.take.skeleton
    tails = skeleton.bind[:, :3, 3] + np.einsum("bij,bj->bi", skeleton.bind[:, :3, :3], capture.tips)
    character = Character(path.stem, skeleton, (body_of(skeleton, tails),), (SKIN,), (capture.take.clip(),))
    rig = build_character(character, report)
    select_only([rig], rig)
    return rig


def _convert(source: Path, report: Report) -> Object:
    loaded = load_file(source)
    model = _model_among(loaded.objects, source, report)
    meshes, movers = [obj for obj in loaded.objects if obj.type == "MESH"], loaded.movers()
    if model.type != "ARMATURE":
        if not any(obj in movers for mesh in meshes for obj in (mesh, *ancestors_of(mesh))):
            return model
        rig = new_object(source.stem, bpy.data.armatures.new(source.stem))
        model.parent, model = rig, rig
        bpy.context.view_layer.update()
    rigid = [mesh for mesh in _meshes(model) if not any(modifier.type == "ARMATURE" for modifier in mesh.modifiers)]
    holders = {obj for mesh in rigid for obj in (mesh, *ancestors_of(mesh))} & set(model.children_recursive)
    props = [obj for obj in loaded.objects if obj in holders and obj in movers]
    company = Cast(model)
    if HAS_SLOTS and any(loaded.takes_of(rig) != loaded.takes_of(*ancestors_of(rig)) for rig in company.armatures[1:]):
        kept = _as_slots(loaded, model, [obj for obj in loaded.objects if obj in company.members])
    elif props or movers & set(ancestors_of(model)):
        # The armature object stops moving, so what hung from it needs a bone too.
        props += [obj for obj in model.children if obj in holders and obj not in props and obj.parent_type != "BONE"]
        kept = bake_nodes(model, props, loaded, report)
    else:
        kept = {name: actions[model] for name, actions in loaded.takes_of(model).items() if model in actions}
    _keep_only(kept, loaded, model, source)
    set_clip_order(model, [action for action in bpy.data.actions if action in kept.values()])
    if (drawn := drawn_of(model, left_out=True)) and (loose := [mesh.name for mesh in meshes if mesh not in drawn]):
        report.warn(
            f"{source.name}: {listed(loose)} don't follow the skeleton, so they are left out. "
            "To keep them, parent them to it in Blender."
        )
    return model


def _as_slots(loaded: Loaded, model: Object, objects: Sequence[Object]) -> dict[str, Action]:
    """One action for each take, with a slot for each object. Bones of another armature can't be baked onto `model`."""
    kept = {}
    for take, actions in loaded.takes_of(*objects).items():
        kept[take] = main = actions.get(model) or next(iter(actions.values()))
        for obj in (obj for obj, action in actions.items() if action != main):
            copy_to_slot(fcurves_of(actions[obj], obj), main, obj)
    return kept


def _keep_only(kept: dict[str, Action], loaded: Loaded, model: Object, source: Path) -> None:
    """Leave one action for each take, under the name that Blender's importer gave it."""
    names = {take: loaded.takes[take][model].name if model in loaded.takes[take] else take for take in kept}
    if len(kept) == 1 and source.suffix.lower() == ".fbx":
        names |= {take: source.stem for take in kept if is_unnamed(take)}
    doomed = {action for each in loaded.takes.values() for action in each.values()} - set(kept.values())
    shapes = keep_shape_takes(shape_takes_of(loaded), kept, doomed)
    bpy.data.batch_remove(doomed)
    for action in kept.values():
        action.name = ""  # so that none holds the name that another needs
    for take, action in kept.items():
        action.name = names[take]
        marks.keep_name(action, names[take])
    stash_shape_takes(shapes, kept)


def _meshes(rig: Object) -> list[Object]:
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and armature_of(obj) == rig]


def _model_among(objects: list[Object], source: Path, report: Report) -> Object:
    """The armature that was set up for export or moves the most, or else a root above all the meshes."""
    rigs = [obj for obj in objects if obj.type == "ARMATURE" and data_of(obj).bones]
    sizes = {rig: sum(len(cast(bpy.types.Mesh, mesh.data).vertices) for mesh in meshes_of(rig)) for rig in rigs}
    meshes = [obj for obj in objects if is_drawable(obj) and obj.visible_get()]
    if rigs:
        active = bpy.context.view_layer.objects.active
        chosen = armature_of(active) if active and source.suffix.lower() == ".blend" else None
        rig = max(rigs, key=lambda rig: (sizes[rig], len(data_of(rig).bones)))
        chosen = character_of(chosen) if chosen else None
        rig = chosen if sizes.get(chosen) else character_of(outermost(rig))
        company = Cast(rig).armatures
        if others := [other.name for other in rigs if sizes[other] and other not in company]:
            report.warn(
                f"{source.name} holds more than one character. '{rig.name}' is used, and not {listed(others)}. "
                "To choose another, make it the active object and save the scene as a .blend."
            )
        return rig
    if not meshes:
        raise AnimatorError(f"{source.name} holds no skeleton and no visible mesh. Check that it is the right file.")
    tops = list(dict.fromkeys([mesh, *ancestors_of(mesh)][-1] for mesh in meshes))
    if len(tops) == 1:
        return tops[0]
    root = new_object(source.stem, None)
    for top in tops:
        top.parent = root
        top.matrix_parent_inverse.identity()
    return root
