"""Works out the files of a whole or a partial export, without writing any."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError, Report
from ...model.graph import Graph, clip_motions, graph_of_clips
from ...model.mesh import Material
from ...model.names import listed, sized
from ...model.skeleton import Skeleton
from ...offline.graph.classic import to_classic
from ..classic.animator_xml import animator_element
from ..classic.binary import encode_name
from ..classic.clip_reading import read_clips
from ..classic.clip_writing import clip_bytes, engine_keys
from ..classic.dds import MAX_TEXTURE_LAYERS, MAX_TEXTURE_SIDE, is_texture, texture_pieces
from ..classic.descriptor import MAX_CLIPS, Descriptor, encode_descriptor
from ..classic.materials import encode_materials, image_files, read_materials, with_image_files
from ..classic.mesh_reading import read_mesh
from ..classic.mesh_writing import mesh_bytes
from ..classic.shear import Unfolded, renumbered, sheared_bones, with_each_mesh
from ..classic.xml import encode_xml
from ..files import folded, path_parts
from ..folder.clip_list import ListedClip, listed_clips
from ..folder.layout import ANIMATOR, DESCRIPTOR, DETAIL, GRAPH, Layout, beside, exported_descriptor
from ..load.character import graph_in
from ..load.curves import with_curves_beside
from ..names import clip_stems, is_clip_named_after, safe_stem
from ..native.detail_levels import detail_files
from ..native.graph import encode_graph
from .curves import warn_of_classic_losses, with_curves_of
from .fitting import check_bone_count, drawable, fitted_clips, onto_exported
from .options import ExportOptions
from .plan import Plan
from .playback import add_playback, exported_character
from .previous import previous_clips

_LARGE_TEXTURE_BYTES = 50_000_000


def plan_everything(character: Character, layout: Layout, options: ExportOptions, report: Report) -> Plan:
    plan = Plan(owned=[layout.file(f"{DETAIL}.json"), layout.file(f"{DETAIL}.bin")], folders=[layout.models])
    plan.owned += filter(is_texture, [layout.file(".dds")])
    model, before = drawable(character, report), previous_clips(layout, report)
    plan.reordered = _report_order([clip.name for clip in before], [clip.name for clip in model.clips], report)
    if not options.runtime_only:
        _add_classic(plan, model, before, layout, options, report)
    materials = _add_materials(plan, model.materials, layout, options, report)
    add_playback(plan, replace(model, materials=materials), layout, options, report)
    return plan


def _add_classic(
    plan: Plan, model: Character, before: Sequence[ListedClip], layout: Layout, options: ExportOptions, report: Report
) -> None:
    warn_of_classic_losses(model, report)
    clips = fitted_clips(model, options, report)
    rig = Unfolded.of(model.skeleton, sheared_bones(model.skeleton, clips))
    check_bone_count(model.name, rig, options)
    model = with_each_mesh(model, lambda mesh: renumbered(mesh, rig.places))
    plan.files[layout.file(".mesh")] = mesh_bytes(rig.skeleton, model.meshes, options.mesh_dialect)
    entries = _entries(clips, before, layout, options, [])
    _add_texture(plan, rig.skeleton, _add_clips(plan, clips, entries, rig, layout, options), layout, options, report)
    if model.detail_levels:
        plan.add(layout.models, detail_files(layout.stem + DETAIL, model.detail_levels))
    plan.add(layout.models, {safe_stem(name): data for name, data in options.extra_files.items()})
    _add_animator(plan, model.graph, clips, layout, report)
    own = f"{layout.stem}/{layout.stem}"
    _add_descriptor(plan, Descriptor(model.name, own, own, tuple(entries)), layout)


def plan_clips_only(character: Character, layout: Layout, options: ExportOptions, report: Report) -> Plan:
    """Every animIndex stays, so the Animator that is there still holds."""
    if not character.clips:
        raise AnimatorError(f"No clip of {character.name} is chosen. Choose one, or export everything.")
    mesh, plan = _exported_mesh(layout), Plan(owned=list(filter(is_texture, [layout.file(".dds")])))
    skeleton, meshes = read_mesh(mesh, Report())
    if not all(part.skinned for part in meshes):
        raise AnimatorError(f"{mesh} has meshes without weights, which clips would collapse. Export everything once.")
    rig, whole = onto_exported(character.skeleton, character.clips, skeleton, mesh, report)
    before, chosen = listed_clips(layout, report), {clip.name for clip in whole}
    others = {clip.name: (clip.entry, _read(clip, skeleton, options)) for clip in before if clip.name not in chosen}
    exported = exported_character(layout, [clip for _, clip in others.values()])
    exported = with_curves_of(with_curves_beside(exported, mesh, report), character, whole, report)
    clips = fitted_clips(replace(exported, clips=whole), options, report)

    entries = _entries(clips, before, layout, options, [path_parts(entry)[-1] for entry, _ in others.values()])
    new_keys = _add_clips(plan, clips, entries, rig, layout, options)
    as_stored = Unfolded.of(skeleton, np.zeros(len(skeleton), bool))
    rows = {name: (entry, engine_keys(clip, as_stored)) for name, (entry, clip) in others.items()}
    rows |= {clip.name: row for clip, row in zip(clips, zip(entries, new_keys, strict=True), strict=True)}
    order = [clip.name for clip in before]
    order += [clip.name for clip in clips if clip.name not in order]
    _add_texture(plan, rig.skeleton, [rows[name][1] for name in order], layout, options, report)
    found, own = exported_descriptor(layout, report), f"{layout.stem}/{layout.stem}"
    descriptor = found[1] if found and found[1].clips else Descriptor(character.name, own, own)
    _add_descriptor(plan, replace(descriptor, clips=tuple(rows[name][0] for name in order)), layout)

    by_name, graph = (
        {clip.name: clip for clip in (*exported.clips, *whole)},
        beside(mesh, GRAPH) or beside(mesh, ANIMATOR),
    )
    exported = replace(exported, graph=graph_in(graph, order, descriptor, Report()) if graph else None)
    add_playback(plan, replace(exported, clips=tuple(by_name[name] for name in order)), layout, options, report)
    return plan


def plan_animator_only(character: Character, layout: Layout, options: ExportOptions, report: Report) -> Plan:
    """The locomotion settings go with the graph, since its states play them."""
    mesh, plan = _exported_mesh(layout), Plan()
    skeleton, _ = read_mesh(mesh, Report())
    clips = [_read(clip, skeleton, options) for clip in listed_clips(layout, report)]
    layers = character.graph.layers if character.graph else ()
    played = [motion.clip for layer in layers for state in layer.states for motion in clip_motions(state.motion)]
    if missing := sorted(set(played) - {"", *(clip.name for clip in clips)}):
        raise AnimatorError(
            f"The Animator plays {listed(missing)}, which the export in {layout.models} lacks. Export them first."
        )
    if not clips:
        raise AnimatorError(f"The export in {layout.models} has no clips for an Animator to play. Export clips first.")
    _add_animator(plan, character.graph, clips, layout, report)
    exported = with_curves_beside(exported_character(layout, clips), mesh, report)
    exported = replace(exported, graph=character.graph, locomotion=character.locomotion or exported.locomotion)
    add_playback(plan, exported, layout, options, report)
    return plan


def _exported_mesh(layout: Layout) -> Path:
    if not layout.file(".mesh").is_file():
        raise AnimatorError(f"There is no {layout.file('.mesh')} to add to yet. Export everything once.")
    return layout.file(".mesh")


def _read(clip: ListedClip, skeleton: Skeleton, options: ExportOptions) -> Clip:
    if clip.path is None:
        raise AnimatorError(f"The descriptor lists {clip.entry}, but its .clip file is missing. Export everything.")
    read = read_clips(clip.path, skeleton, Report())[0]
    return replace(read, name=clip.name, root=options.root_options.get(clip.name, read.root))


def _report_order(before: Sequence[str], after: Sequence[str], report: Report) -> bool:
    changes = [
        f"'{name}' from {index} to {after.index(name)}" if name in after else f"'{name}' ({index}) is gone"
        for index, name in enumerate(before)
        if name not in after[index : index + 1]
    ]
    if changes:
        report.warn(f"animIndex changed: {', '.join(changes)}. Update the scenes and code that use the old numbers.")
    return bool(changes)


def _entries(
    clips: Sequence[Clip], before: Sequence[ListedClip], layout: Layout, options: ExportOptions, taken: list[str]
) -> list[str]:
    """Each clip's line in the descriptor. A clip keeps the file it had, whatever has been added around it."""
    stems: dict[str, str] = {}
    names = {clip.name for clip in clips}
    for old in before:
        stem = path_parts(old.entry)[-1]
        usable = stem == safe_stem(stem, options.ascii_names) and is_clip_named_after(stem, old.name)
        if old.name in names and usable and folded(stem) not in map(folded, [*taken, *stems.values()]):
            stems.setdefault(old.name, stem)
    fresh = [clip.name for clip in clips if clip.name not in stems]
    stems |= zip(fresh, clip_stems(fresh, [*taken, *stems.values()], options.ascii_names), strict=True)
    return [f"{layout.stem}/{stems[clip.name]}" for clip in clips]


def _add_clips(
    plan: Plan, clips: Sequence[Clip], entries: Sequence[str], rig: Unfolded, layout: Layout, options: ExportOptions
) -> list[Floats]:
    bones, keys = [encode_name(name) for name in rig.skeleton.names], [engine_keys(clip, rig) for clip in clips]
    for clip, entry, rows in zip(clips, entries, keys, strict=True):
        plan.files[layout.models / f"{path_parts(entry)[-1]}.clip"] = clip_bytes(
            clip, rows, bones, options.clip_dialect
        )
    return keys


def _add_texture(
    plan: Plan, skeleton: Skeleton, keys: Sequence[Floats], layout: Layout, options: ExportOptions, report: Report
) -> None:
    if len(keys) > MAX_CLIPS:
        raise AnimatorError(f"{layout.name} has {len(keys):,} clips, and the limit is {MAX_CLIPS:,}. Export fewer.")
    if not keys or not options.transform_texture:
        return
    longest = max(map(len, keys))
    if (size := 64 * len(skeleton) * longest * len(keys)) > _LARGE_TEXTURE_BYTES:
        report.warn(
            f"{layout.stem}.dds takes {sized(size)}, because every clip is padded to the longest one's {longest:,} "
            "frames. Only the exported shaders read it. To leave it out, turn off Transform Texture "
            "(--no-transform-texture)."
        )
    if len(keys) > MAX_TEXTURE_LAYERS or max(4 * len(skeleton), *map(len, keys)) > MAX_TEXTURE_SIDE:
        report.warn(
            f"{layout.stem}.dds is larger than Direct3D 11 can load: {MAX_TEXTURE_LAYERS:,} clips, "
            f"{MAX_TEXTURE_SIDE:,} frames and {MAX_TEXTURE_SIDE // 4:,} bones. Export fewer or shorter clips."
        )
    plan.files[layout.file(".dds")] = texture_pieces(skeleton, keys)


def _add_materials(
    plan: Plan, materials: Sequence[Material], layout: Layout, options: ExportOptions, report: Report
) -> tuple[Material, ...]:
    """Returns the materials as the folder will hold them."""
    if options.keep_materials and layout.materials.is_file():
        there = {material.name: material for material in read_materials(layout.materials, Report())[::-1]}
        if missing := [material.name for material in materials if material.name.strip() not in there]:
            report.warn(f"{layout.materials} was kept, but lacks the materials {listed(missing)}. Add them to it.")
        return tuple(replace(there.get(m.name.strip(), Material("")), name=m.name) for m in materials)
    materials = with_image_files(materials, layout.textures, options.ascii_names, report)
    plan.folders.append(layout.textures)
    plan.add(layout.textures, image_files(materials))
    if not options.runtime_only:
        plan.files[layout.materials] = encode_materials(materials)
    return tuple(materials)


def _add_animator(plan: Plan, graph: Graph | None, clips: Sequence[Clip], layout: Layout, report: Report) -> None:
    plan.owned += [layout.file(ANIMATOR), layout.file(GRAPH)]
    plan.has_animator_part = True
    names, classic = [clip.name for clip in clips], None
    if graph:
        plan.files[layout.file(GRAPH)] = encode_graph(graph)
        classic = to_classic(graph, {clip.name: (clip.frames, clip.rate) for clip in clips}, report)
        if classic is None and layout.file(ANIMATOR).is_file():
            report.warn(f"The previous {layout.file(ANIMATOR).name} was removed, because it no longer fits the graph.")
    elif clips:
        classic = graph_of_clips(names)
    if classic:
        plan.animator = animator_element(classic, names)
        plan.files[layout.file(ANIMATOR)] = encode_xml(plan.animator)


def _add_descriptor(plan: Plan, descriptor: Descriptor, layout: Layout) -> None:
    plan.descriptor = descriptor
    plan.files[layout.file(DESCRIPTOR)] = encode_descriptor(descriptor)
