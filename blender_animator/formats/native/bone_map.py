"""A Bone Map as JSON, to use again with other characters and packs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...model.errors import AnimatorError
from ...model.names import listed
from ...offline.retarget.roles import ROLES
from .json import encode_document, read_document

KIND, VERSION = "bone-map", 1

Names = Mapping[str, str]  # a bone for each role


@dataclass(frozen=True)
class BoneMapFile:
    character: Names
    packs: Mapping[str, Names]


def encode_bone_map(bone_map: BoneMapFile) -> bytes:
    return encode_document(KIND, VERSION, {"character": bone_map.character, "packs": bone_map.packs})


def read_bone_map(path: Path) -> BoneMapFile:
    document = read_document(path, KIND, VERSION)
    if unknown := sorted(document.keys() - {"format", "version", "character", "packs"}):
        raise AnimatorError(f"{path} has the unknown keys {listed(unknown)}. A Bone Map has 'character' and 'packs'.")
    if not isinstance(packs := document.get("packs", {}), dict):
        raise AnimatorError(f"In {path}, 'packs' must give the parts of each pack under its name. Correct it.")
    return BoneMapFile(
        _names(document.get("character", {}), "character", path),
        {name: _names(names, name, path) for name, names in packs.items()},
    )


def _names(names: object, owner: str, path: Path) -> Names:
    if not isinstance(names, dict) or not all(isinstance(bone, str | None) for bone in names.values()):
        raise AnimatorError(f"In {path}, '{owner}' must give a bone's name for each part. Correct it.")
    if unknown := [role for role in names if role not in ROLES]:
        raise AnimatorError(
            f"In {path}, {listed(unknown)} is no part of a body. Parts are called like 'left_upper_arm'."
        )
    return {role: bone for role, bone in names.items() if bone}
