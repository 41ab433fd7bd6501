"""The Bone Maps that a rig keeps: guessed once, then the user's to edit, save and load."""

import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...formats.files import make_folder
from ...formats.folder.backups import replacing
from ...formats.native.bone_map import BoneMapFile, encode_bone_map, read_bone_map
from ...model.arrays import Floats
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ...model.skeleton import Skeleton
from ...offline.retarget.guess import guess_biped
from ...offline.retarget.roles import Biped, NotBiped
from ...scene.properties.bone_map import bone_map_of, names_in, require_known_bone_map, set_names
from ...scene.properties.export import settings_of
from ...scene.read.body import body_skeleton


def guessed_body(rig: Object, to_model: Floats) -> Biped:
    """Raises NotBiped."""
    with suppress(NotBiped):
        return guess_biped(body_skeleton(rig, to_model), settings_of(rig).root_bone)
    # The hips or the thighs may deform nothing themselves.
    return guess_biped(body_skeleton(rig, to_model, rig.pose.bones.keys()), settings_of(rig).root_bone)


def body_of_rig(rig: Object, to_model: Floats) -> Biped:
    """By the rig's Bone Map, or else guessed. Raises NotBiped."""
    require_known_bone_map(rig)
    names = names_in(bone_map_of(rig))
    return Biped.named(body_skeleton(rig, to_model, names.values()), names) if names else guessed_body(rig, to_model)


def guess_bone_map(rig: Object) -> None:
    if not rig.pose:
        raise AnimatorError(f"'{rig.name}' has no skeleton for a Bone Map. Start from a rigged character.")
    require_known_bone_map(rig)
    try:
        set_names(bone_map_of(rig), guessed_body(rig, np.array(rig.matrix_world, float)).names)
    except NotBiped as cause:
        set_names(bone_map_of(rig), names_in(bone_map_of(rig)))  # a table to fill in
        raise AnimatorError(f"'{rig.name}' doesn't look two-legged: {cause}. Choose its bones yourself.") from cause


def known_pack(rig: Object, source: Skeleton) -> Any:
    """The rig's pack that has this skeleton, or None. One from a Bone Map file only has to name bones of it."""
    packs = list(bone_map_of(rig).packs)
    loaded = (it for it in packs if not it.key and names_in(it) and set(names_in(it).values()) <= set(source.names))
    return next((pack for pack in packs if pack.key == _key(source)), None) or next(loaded, None)


def listed_pack(rig: Object, source: Skeleton, name: str) -> Any:
    """The same, added if need be, and shown in the table."""
    bone_map = bone_map_of(rig)
    if (pack := known_pack(rig, source)) is None:
        pack = bone_map.packs.add()
        pack.name = name
    if not pack.key:
        pack.key = _key(source)
        pack.bones.clear()
        for bone in source.names:
            pack.bones.add().name = bone
    for owner in (bone_map, pack):
        set_names(owner, names_in(owner))
    bone_map.active_pack = list(bone_map.packs).index(pack)
    return pack


def body_of_pack(rig: Object, source: Skeleton, poses: Floats, has_object: bool) -> Biped:
    """By the pack's Bone Map, or else guessed. With `has_object` the first bone is the file's armature object."""
    heights = np.ptp(poses[:, has_object:, 2, 3], axis=1)
    if heights.max() > 2 * np.ptp(source.bind[has_object:, 2, 3]):  # the rest pose lies on its back
        source = replace(source, bind=poses[heights.argmax()])
    if (pack := known_pack(rig, source)) and (names := names_in(pack)):
        return Biped.named(source, names)
    # An importer makes a skeleton's top node the object. One that only stands there is no root bone.
    is_idle = has_object and "root" not in source.names[0].lower() and np.allclose(poses[:, 0], poses[0, 0], atol=1e-5)
    return Biped(source, guess_biped(replace(source, names=("", *source.names[1:])) if is_idle else source).bones)


def save_bone_map(rig: Object, path: Path, report: Report) -> None:
    bone_map = bone_map_of(rig)
    if not names_in(bone_map):
        guess_bone_map(rig)
    packs: dict[str, dict[str, str]] = {}
    for place, pack in enumerate(bone_map.packs):
        packs[f"{pack.name} {place + 1}" if pack.name in packs else pack.name] = names_in(pack)
    make_folder(path.parent)
    with replacing(path, report):
        path.write_bytes(encode_bone_map(BoneMapFile(names_in(bone_map), packs)))


def load_bone_map(rig: Object, path: Path, report: Report) -> None:
    """A file that was saved with another character still gives its packs."""
    if not rig.pose:
        raise AnimatorError(f"'{rig.name}' has no skeleton for {path.name} to describe. Start from a rigged character.")
    require_known_bone_map(rig)
    loaded, bone_map = read_bone_map(path), bone_map_of(rig)
    lacking = [bone for bone in loaded.character.values() if bone not in rig.pose.bones]
    if 2 * len(lacking) > len(loaded.character):
        report.note(f"{path.name} was saved with another character, so only its packs are used.")
    elif lacking:
        raise AnimatorError(f"{path.name} names bones that '{rig.name}' lacks: {listed(lacking)}. Correct the file.")
    elif loaded.character:
        set_names(bone_map, loaded.character)
    for name, names in loaded.packs.items():
        fitting = (it for it in bone_map.packs if names and set(names.values()) <= set(it.bones.keys()))
        if (pack := next(fitting, None)) is None:
            pack = bone_map.packs.add()
            pack.name = name
            for bone in names.values():
                pack.bones.add().name = bone
        set_names(pack, names)


def _key(source: Skeleton) -> str:
    """The first bone may be an object, whose name differs from file to file."""
    return f"{zlib.crc32(repr((source.names[1:], source.parents.tolist())).encode('utf-8', 'replace')):08x}"
