"""What a bone's name says of its part, in the conventions of Mixamo, Rigify, Unreal, Biped, VRM, Daz and BVH."""

import re
from dataclasses import dataclass

_SIDES = {"l": "left", "left": "left", "lf": "left", "r": "right", "right": "right", "rt": "right"}
_HELPERS = {"ik", "fk", "pole", "target", "ctrl", "control", "mch", "vis", "tweak", "twist", "roll", "heel", "assimp"}
_TIPS = {"end", "nub", "tip", "site", "top", "hair"}
# Searched for in the name's words, run together. A bare "leg" is a shin to Mixamo and a thigh to others.
_PARTS = {
    "hips": r"hips?$|pelvis",
    "chest": r"chest|torso",
    "neck": r"neck",
    "head": r"(?<!fore)head$",
    "shoulder": r"shoulder|clavicle|collar",
    "upper_arm": r"up(per)?arm|armup|shldr|humerus|(?<!fore)(?<!lower)(?<!low)arm$",
    "forearm": r"forearm|low(er)?arm|armlow|elbow",
    "hand": r"(?<!middle)hand$|wrist",
    "thigh": r"thigh|up(per)?leg|legup|femur|hip$",
    "shin": r"shin|calf|knee|low(er)?leg|leglow|tibia|(?<!up)(?<!upper)leg$",
    "foot": r"foot$|ankle",
    "toe": r"toe|ball",
    "palm": r"palm|carpal",
    "thumb": r"thumb",
    "index": r"index",
    "middle": r"middle|mid$",
    "ring": r"(?<!sp)(?<!st)ring",
    "little": r"pinky|little",
}


@dataclass(frozen=True)
class BoneName:
    side: str  # or empty
    parts: frozenset[str]  # none for a helper or a tip
    is_helper: bool
    is_tip: bool  # it only marks where its parent ends


def read_name(name: str) -> BoneName:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.split(r"[:|]", name)[-1])]
    text = "".join(word for word in words if word not in _SIDES and word not in ("jnt", "joint", "bone", "bind"))
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    side = side or next((it for it in ("left", "right") if text.startswith(it)), "")
    is_helper, is_tip = not _HELPERS.isdisjoint(words), not _TIPS.isdisjoint(words)
    parts = frozenset(part for part, pattern in _PARTS.items() if re.search(pattern, text))
    return BoneName(side, frozenset() if is_helper or is_tip else parts, is_helper, is_tip)
