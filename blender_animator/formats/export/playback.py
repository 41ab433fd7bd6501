"""The runtime and locomotion files. They are built from all of a character, so every partial export redoes them."""

from dataclasses import replace
from pathlib import Path

from ...model.asset import Asset
from ...model.character import Character
from ...model.clip import Clip
from ...model.clip_table import compressed_size
from ...model.errors import Report
from ...model.names import sized
from ...offline.asset import AssetBuilder
from ...offline.locomotion.compiler import tell_warnings
from ..classic.materials import image_files
from ..classic.mesh_reading import read_mesh
from ..classic.shear import fold_helpers
from ..folder.checksums import checksum
from ..folder.layout import DETAIL, LOCOMOTION, Layout, beside, find_materials
from ..folder.record import read_record
from ..load.character import with_materials
from ..native.detail_levels import read_detail_levels
from ..native.locomotion import locomotion_files, read_locomotion
from ..native.runtime_file import ENDING, WrittenImage, encode_runtime_file
from .options import ExportOptions
from .plan import Plan


def add_playback(plan: Plan, character: Character, layout: Layout, options: ExportOptions, report: Report) -> None:
    """`character` is all that the folder will hold, with its images named as their files."""
    thinned = not options.runtime_only and any(clip.frames > options.max_frames for clip in character.clips)
    # A partial export leaves other clips thinned as they were.
    builder, limit = AssetBuilder(), character.frame_limit or options.max_frames * thinned
    character = replace(character, frame_limit=limit)
    character = builder.build(character, options.precision, report)
    assert character.asset
    tell_warnings(character.asset.locomotion.warnings if character.asset.locomotion else (), report)
    path = layout.file(ENDING)
    plan.files[path] = data = encode_runtime_file(character, _written_images(plan, character, layout))
    _tell_sizes(path, len(data), character.asset, report)
    if not options.runtime_only:
        plan.owned += [layout.file(f"{LOCOMOTION}.json"), layout.file(f"{LOCOMOTION}.bin")]
        plan.add(layout.models, locomotion_files(character, builder.prepared, layout.stem))


def _written_images(plan: Plan, character: Character, layout: Layout) -> list[WrittenImage]:
    record, images = read_record(layout, Report()), []
    for name, data in image_files(character.materials).items():
        path, value = layout.textures / name, checksum(data)
        if record.claims(path, value) if path in plan.files else record.files.get(path) == value:
            images.append(WrittenImage(name, value))
    return images


def exported_character(layout: Layout, clips: list[Clip]) -> Character:
    """What a partial export leaves as it is, but for the graph. `clips` are on the .mesh file's bones."""
    mesh, quiet = layout.file(".mesh"), Report()
    skeleton, meshes = read_mesh(mesh, quiet)
    materials, meshes = with_materials(mesh, find_materials(mesh, None), meshes, quiet)
    character = Character(layout.name, skeleton, meshes, materials, tuple(clips))
    if detail := beside(mesh, f"{DETAIL}.json"):
        character = replace(character, detail_levels=read_detail_levels(detail, skeleton, quiet))
    return read_locomotion(mesh.parent, fold_helpers(character), quiet, unused_too=True)


def _tell_sizes(path: Path, size: int, asset: Asset, report: Report) -> None:
    if not asset.named_clips:
        report.note(f"{path.name} takes {sized(size)}.")
        return
    database = asset.locomotion and asset.locomotion.database
    takes = f", and the takes of its locomotion {sized(compressed_size(database.poses))}" if database else ""
    error, precision = (f"{metres * 1000:.3g} mm" for metres in (asset.error, asset.precision))
    report.note(
        f"{path.name} takes {sized(size)}, of which its clips take {sized(compressed_size(asset.animation))}{takes}. "
        f"Their worst error on the skin is {error} at most, for a Precision of {precision}."
    )
    if asset.error > asset.precision:
        report.warn(
            f"32-bit numbers can't hold these clips to a Precision of {precision}; the worst error is {error}. "
            "Raise the Precision (--precision), or move the character nearer to the origin."
        )
