"""What a file holds, its dialect and its problems, as plain data."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...model.character import Character
from ...model.clip_table import compressed_size
from ...model.errors import AnimatorError, Report
from ...model.graph import Graph, Target, clip_motions
from ...model.names import listed
from ...model.nesting import flattened
from ...offline.graph.problems import problems_of
from ...offline.locomotion.compiler import tell_warnings
from ..classic.animator_xml import read_animators
from ..classic.binary import decode_name
from ..classic.clip_reading import checked_tracks, clip_names, rate_of, read_clip_file, read_clips
from ..classic.dds import read_texture_size
from ..classic.descriptor import USUAL_BONES, USUAL_FRAMES, read_descriptor
from ..classic.materials import read_materials
from ..classic.mesh_file import decode_mesh
from ..classic.mesh_reading import model_of, read_mesh
from ..files import files_in, folded, read_bytes
from ..folder.layout import find_model_file
from ..native.arrays import read_array_file
from ..native.graph import read_graph
from ..native.json import read_json
from ..native.runtime_file import ENDING, VERSION
from .character import kind_of, load_character
from .damage import damage_in

Facts = dict[str, Any]


def inspect_file(path: Path) -> Facts:
    """Problems that reading repairs are listed under 'problems'. A file that can't be read is refused."""
    report, kind = Report(), _kind_of(path)
    facts = _INSPECTORS[kind](path, report)
    return {"file": str(path), "kind": kind, "dialect": None, **facts, "problems": report.warnings}


def _kind_of(path: Path) -> str:
    if path.is_dir():
        return "model"
    if folded(path.suffix) == ENDING:
        return "character"
    if folded(path.suffix) == ".dds":
        return "texture"
    kind = kind_of(path)
    if folded(path.suffix) != ".json":
        return "animator" if kind == "graph" else kind
    document = read_json(path)
    return "data" if isinstance(document, dict) and ("arrays" in document or "files" in document) else "graph"


def _mesh(path: Path, report: Report) -> Facts:
    file = decode_mesh(read_bytes(path), str(path))
    skeleton, meshes = model_of(file, path, report)
    skinned = any(mesh.skinned for mesh in meshes)
    if skinned and len(file.bones) > USUAL_BONES:
        report.warn(f"It has {len(file.bones)} bones, and classic engines hold {USUAL_BONES}.")
    if skinned and (rigid := [mesh.name for mesh in meshes if not mesh.skinned]):
        report.warn(f"The meshes {listed(rigid)} have no weights, so engines collapse them once the model is animated.")
    return {
        "dialect": file.dialect.value,
        "skinned": skinned,
        "vertices": sum(len(record.vertices) for record in file.meshes),
        "triangles": sum(len(mesh.triangles) for mesh in meshes),
        "bones": [{"name": decode_name(bone.name), "parent": bone.parent} for bone in file.bones],
        "meshes": [
            {
                "name": mesh.name,
                "material": mesh.material,
                "bone": skeleton.names[mesh.bone],
                "vertices": len(mesh.positions),
                "triangles": len(mesh.triangles),
            }
            for mesh in meshes
        ],
    }


def _clip(path: Path, report: Report) -> Facts:
    file, clips = read_clip_file(path), []
    checked_tracks(file, path, 0, report)
    for name, record in zip(clip_names(file, path), file.clips, strict=True):
        rate = rate_of(record, path, report)
        if not 2 <= record.frames <= USUAL_FRAMES:
            report.warn(f"'{name}' has {record.frames} frames, and classic engines need 2 to {USUAL_FRAMES}.")
        timing = {"frames": record.frames, "rate": _short(rate), "seconds": _short((record.frames - 1) / rate)}
        clips.append({"name": name, "stored_name": decode_name(record.name), **timing, "tracks": len(record.tracks)})
    if len(meshes := files_in(path.parent, ".mesh")) == 1:
        try:
            read_clips(path, read_mesh(meshes[0], Report())[0], report)
        except AnimatorError as refusal:
            report.warn(f"With {meshes[0].name}, the mesh beside it: {refusal}")
    return {"dialect": file.dialect.value, "clips": clips}


def _materials(path: Path, report: Report) -> Facts:
    rows = []
    for material in read_materials(path, report):
        maps = {"diffuse": material.diffuse_map, "specular": material.specular_map, "normal": material.normal_map}
        rows.append({"name": material.name} | {slot: image.name if image else "" for slot, image in maps.items()})
        if not material.diffuse_map:
            report.warn(f"'{material.name}' has no diffuse image, so the engine with the Animator doesn't show it.")
    return {"materials": rows}


def _descriptor(path: Path, report: Report) -> Facts:
    found = read_descriptor(path)
    files = [(found.mesh, ".mesh"), *((clip, ".clip") for clip in found.clips)]
    if missing := [stem + ending for stem, ending in files if not find_model_file(path, stem, ending)]:
        report.warn(f"The files {listed(missing)} weren't found.")
    clips = [{"animIndex": index, "clip": clip} for index, clip in enumerate(found.clips)]
    return {"name": found.name, "mesh": found.mesh, "shader": found.shader, "material": found.material, "clips": clips}


def _animator(path: Path, report: Report) -> Facts:
    rows = []
    for animator in read_animators(path):
        graph = animator.graph({index: name for name, index in animator.indices()}, report)
        rows.append({"object": animator.owner, "model": animator.model, **_graph_facts(graph)})
    return {"animators": rows}


def _graph(path: Path, report: Report) -> Facts:
    graph = read_graph(path)
    states = [state for layer in graph.layers for state in layer.states]
    # The clips aren't at hand, so each counts as one second long.
    clips = {motion.clip: (31, 30.0) for state in states for motion in clip_motions(state.motion) if motion.clip}
    for problem in problems_of(replace(graph, target=Target.FULL), clips):
        report.warn(problem.message)
    return {"target": graph.target.value, "layers": [layer.name for layer in graph.layers], **_graph_facts(graph)}


def _graph_facts(graph: Graph) -> Facts:
    entry = flattened(graph.layers[0]).entry if graph.layers else ""
    states = [state for layer in graph.layers for state in layer.states]
    return {
        "entry": next((state.name for state in states if state.id == entry), ""),
        "states": [state.name for state in states],
        "parameters": [parameter.name for parameter in graph.parameters],
        "transitions": sum(len(layer.transitions) for layer in graph.layers),
        "events": [event.function for state in states for clip in clip_motions(state.motion) for event in clip.events],
    }


def _texture(path: Path, _report: Report) -> Facts:
    width, height, layers = read_texture_size(path)
    return {"bones": width // 4, "frames": height, "clips": layers}


def _data(path: Path, _report: Report) -> Facts:
    document = read_json(path)
    facts = {"format": document.get("format"), "version": document.get("version")}
    if "arrays" not in document:
        return facts | {"files": list(document["files"]) if isinstance(document["files"], dict) else []}
    # The container is the same in every version of what it holds.
    file = read_array_file(path, str(facts["format"]).rpartition("/")[2], sys.maxsize)
    arrays = [{"name": name, "type": array.dtype.name, "shape": array.shape} for name, array in file.arrays.items()]
    return facts | {"arrays": arrays}


def _model(path: Path, report: Report) -> Facts:
    character = load_character(path, report)
    report.warnings += [note for note in report.notes if ENDING in note]  # a game would play other data
    damage = damage_in(path, character)
    for problem in damage:
        report.warn(problem)
    return {**_character_facts(character), "damaged": bool(damage)}


def _runtime_file(path: Path, report: Report) -> Facts:
    character = load_character(path, report)
    asset = character.asset
    assert asset
    tell_warnings(asset.locomotion.warnings if asset.locomotion else (), report)
    sizes = {"bytes": path.stat().st_size, "clip_bytes": compressed_size(asset.animation)}
    errors = {"precision": _short(asset.precision), "worst_error": _short(asset.error)}
    return {"version": VERSION, **sizes, **errors, **_character_facts(character)}


def _character_facts(character: Character) -> Facts:
    return {
        "name": character.name,
        "bones": len(character.skeleton),
        "triangles": sum(len(mesh.triangles) for mesh in character.meshes),
        "materials": [material.name for material in character.materials],
        "detail_levels": len(character.detail_levels),
        "locomotion": character.locomotion is not None,
        **(_graph_facts(character.graph) if character.graph else {}),
        "clips": [
            {"animIndex": index, "name": clip.name, "frames": clip.frames, "rate": _short(clip.rate)}
            for index, clip in enumerate(character.clips)
        ],
    }


def _short(value: float) -> float:
    """Without the digits that single precision never had."""
    return float(str(np.float32(value)))


_INSPECTORS: dict[str, Callable[[Path, Report], Facts]] = {
    "mesh": _mesh,
    "clip": _clip,
    "materials": _materials,
    "descriptor": _descriptor,
    "animator": _animator,
    "graph": _graph,
    "texture": _texture,
    "data": _data,
    "model": _model,
    "character": _runtime_file,
}
