"""The `export` command."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats.classic.clip_file import ClipDialect
from ..formats.classic.mesh_file import MeshDialect
from ..model.errors import AnimatorError, Report
from .blender import blender
from .game_options import add_game_options, chosen_game
from .locomotion_options import add_locomotion_options, locomotion_choices

if TYPE_CHECKING:
    from ..pipeline.export.choices import Choices

SUMMARY = "Export a character or a static model for the game."

_SETTINGS = (
    *("unit_scale", "sample_rate", "bones", "single_material", "atlas_size", "detail_levels", "check"),
    *("precision", "runtime_only", "transform_texture", "only_used_clips"),
    *("mesh_dialect", "clip_dialect", "max_bones", "max_frames", "ascii_names", "keep_materials"),
)
_CLIP_SWITCHES = ("in_place", "recentre", "face_forward", "follow_body")
_ROOT_PARTS = ("travel", "height", "turning")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a .blend, .fbx, .glb, .gltf, .bvh or .mesh file")
    parser.add_argument("more", type=Path, nargs="*", metavar="MORE", help="further animation files for its skeleton")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets Models/NAME and Textures/NAME")
    parser.add_argument("--name", help="the model's name (default: SOURCE's, without its extension)")
    add = parser.add_argument_group(
        "retargeting", "for MORE that was made for another two-legged skeleton"
    ).add_argument
    add("--bone-map", type=Path, metavar="FILE", help="use this Bone Map instead of guessing")
    add("--save-bone-map", type=Path, metavar="FILE", help="write the Bone Map, to correct it or use it again")
    add("--retarget", action="store_true", help="retarget even where the bones' names match")
    add_options(parser)
    add_game_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    """The flags that `batch` shares. One that isn't given leaves the setting as the .blend has it."""
    switch = argparse.BooleanOptionalAction
    parser.set_defaults(bone_map=None, save_bone_map=None, retarget=False)  # a map is for one character
    add = parser.add_argument_group("the model").add_argument
    add("--scale", dest="unit_scale", type=_positive, metavar="FACTOR", help="resize it; 1 makes a metre 100 units")
    add("--scene-units", action=switch, help="measure metres by the scene's Unit Scale")
    add("--leave-out", action="append", default=[], metavar="OBJECT", help="don't export this mesh; may be repeated")
    add(
        "--bones",
        type=str.upper,
        choices=("DEFORM", "WEIGHTED", "ALL"),
        metavar="{deform,weighted,all}",
        help="which bones to export",
    )
    add("--keep-bone", action="append", default=[], metavar="BONE", help="also export this bone; may be repeated")
    add("--single-material", action=switch, help="merge all materials into one atlas")
    add("--atlas-size", type=_whole, metavar="PIXELS", help="the largest side of that atlas (4096)")
    add("--keep-materials", action=switch, help="leave an existing material file and its images alone")
    add("--detail-levels", action=switch, help="also write simpler meshes for distant characters")

    add = parser.add_argument_group("the clips").add_argument
    add("--clip", action="append", default=[], metavar="CLIP", help="export only these actions, in this order")
    add(
        "--add-clip",
        action="append",
        default=[],
        metavar="NAME",
        help="also export this slot, NLA strip or mix, or 'all'",
    )
    add("--only-used-clips", action=switch, help="export just the clips that the graph or the locomotion plays")
    add("--rate", dest="sample_rate", type=_positive, metavar="FPS", help="frames a second (the scene's)")
    add("--precision", type=_positive, metavar="METRES", help="how far compression may move a vertex (0.0001 on 2 m)")
    add("--foot-ik", action="store_true", help="add foot lock, ground IK, footsteps and look-at to any graph")
    add_locomotion_options(parser)

    add = parser.add_argument_group("root motion", "CLIP may be 'all', and these may be repeated").add_argument
    add("--in-place", action="append", default=[], metavar="CLIP", help="take out its travel for good")
    add(
        "--extract",
        action="extend",
        default=[],
        type=_extracted,
        metavar="CLIP=PARTS",
        help="what moves the character: any of travel,height,turning, or none (travel,turning)",
    )
    add("--recentre", action="append", default=[], metavar="CLIP", help="start it at the origin")
    add("--face-forward", action="append", default=[], metavar="CLIP", help="start it facing as the rest pose does")
    add("--follow-body", action="append", default=[], metavar="CLIP", help="take its motion from the hips")
    add("--root-bone", default="", metavar="BONE", help="the bone that gives root motion (found by itself)")

    add = parser.add_argument_group("the engine").add_argument
    add("--runtime-only", action=switch, help="write just NAME.character and the images, free of the classic limits")
    add("--transform-texture", action=switch, help="also bake the clips into NAME.dds (on)")
    add("--mesh-dialect", choices=list(map(str, MeshDialect)), help="the layout of the .mesh file")
    add("--clip-dialect", choices=list(map(str, ClipDialect)), help="the layout of the .clip files")
    add("--max-bones", type=_whole, metavar="N", help="the most bones it holds (250)")
    add("--max-frames", type=_whole, metavar="N", help="the most frames it holds in a clip (500)")
    add("--ascii-names", action=switch, help="spell file names in ASCII, as many engines need (on)")

    group = parser.add_argument_group("the run")
    add = group.add_mutually_exclusive_group().add_argument
    add("--only-clip", action="append", default=[], metavar="CLIP", help="rewrite just this clip; may be repeated")
    add("--only-animator", action="store_true", help="rewrite just the Animator")
    add = group.add_argument
    add("--protect-bones", action="store_true", help="refuse to replace a mesh if that would remove bones")
    add("--check", action=switch, help="read the files back and report their worst distance from Blender")
    add("--trust-scripts", action="store_true", help="let a .blend run its scripts and Python drivers")


def run(arguments: argparse.Namespace, report: Report) -> None:
    name = arguments.source.stem if arguments.name is None else arguments.name
    if not name.strip():
        raise AnimatorError(f"The model of {arguments.source} needs a name. Give one with --name.")
    game, choices = chosen_game(arguments), locomotion_choices(arguments)
    moves = bool(arguments.locomotion or choices.overrides or choices.feel)
    with blender("export"):
        from ..pipeline.convert.bone_maps import save_bone_map
        from ..pipeline.convert.sources import open_source
        from ..pipeline.export.choices import apply_choices
        from ..pipeline.export.job import Extras, export_character

        rig = open_source(
            arguments.source, arguments.more, report, arguments.trust_scripts, arguments.bone_map, arguments.retarget
        )
        if arguments.save_bone_map:
            save_bone_map(rig, arguments.save_bone_map, report)
        try:
            apply_choices(rig, _choices(arguments))
            # The type checker takes every pointer in Blender's half to be set, so it can't see that `game` is optional.
            extras = Extras(moves, arguments.protect_bones, game, arguments.foot_ik, choices)  # type: ignore[arg-type]
            export_character(rig, arguments.out, name, report, extras)
        except AnimatorError as refusal:
            raise AnimatorError(f"{arguments.source.name}: {refusal}") from refusal


def _choices(arguments: argparse.Namespace) -> "Choices":
    from ..pipeline.export.choices import Choices

    values = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    if arguments.scene_units is not None:
        values["scene_units"] = "USE" if arguments.scene_units else "IGNORE"
    # A partial export that was saved in the .blend would be a surprise in a build script.
    values["parts"] = "ANIMATOR" if arguments.only_animator else "CLIPS" if arguments.only_clip else "EVERYTHING"
    per_clip = [(clip, name, True) for name in _CLIP_SWITCHES for clip in getattr(arguments, name)] + arguments.extract
    return Choices(
        values,
        arguments.leave_out,
        arguments.keep_bone,
        arguments.clip,
        arguments.only_clip,
        arguments.root_bone,
        per_clip,
        arguments.add_clip,
    )


def _extracted(text: str) -> list[tuple[str, str, bool]]:
    clip, _, listing = text.rpartition("=")
    parts = set(listing.lower().replace(",", " ").split())
    if not clip or not parts or not (parts <= set(_ROOT_PARTS) or parts == {"none"}):
        raise argparse.ArgumentTypeError(f"{text} is not like Run={','.join(_ROOT_PARTS)} or Run=none")
    return [(clip, f"extract_{part}", part in parts) for part in _ROOT_PARTS]


def _positive(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return value


def _whole(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)
