"""Whether a new state should loop."""

import math
from collections import defaultdict

import bpy
import numpy as np

from ..model.arrays import Floats
from ..scene.versions import fcurves_of
from .naming import name_words

_ALWAYS = {"loop", "looping", "cycle"}
_LASTING = {"idle", "aiming", "blocking", "shooting", "spinning", "spellcasting", "falling", "hold"}
# Such moves often start and end in the idle pose, so their ends meet although they are no cycles.
_ONCE = {
    *("attack", "block", "bow", "cast", "cheer", "chop", "death", "die", "dodge", "draw", "end", "enter", "equip"),
    *("exit", "fire", "hit", "hurt", "impact", "interact", "jump", "kick", "land", "no", "pick", "pickup", "punch"),
    *(
        "react",
        "reaction",
        "reload",
        "roll",
        "sheathe",
        "shoot",
        "slash",
        "slice",
        "spellcast",
        "stab",
        "start",
        "stop",
    ),
    *("taunt", "throw", "thumbs", "to", "turn", "use", "wave", "yes"),
}
_SEAM = 0.1  # radians that a bone may jump from the last frame to the first, beyond its own pace there


def loops(action: bpy.types.Action, rig: bpy.types.Object | None) -> bool:
    """It is marked or named as a cycle; or it ends as it starts, and isn't named as a single move."""
    words = {word.casefold() for word in name_words(action.name)}
    if action.use_cyclic or words & _ALWAYS:
        return True
    return not (words & _ONCE and not words & _LASTING) and (rig is None or _ends_meet(action, rig))


def _ends_meet(action: bpy.types.Action, rig: bpy.types.Object) -> bool:
    """Some cycles leave out the last frame, which would repeat the first."""
    first, last = action.frame_range[:]
    channels = defaultdict(list)
    for curve in fcurves_of(action, rig):
        if curve.data_path.endswith(("rotation_quaternion", "rotation_euler")):
            channels[curve.data_path].append([curve.evaluate(at) for at in (first, first + 1, last - 1, last)])
    for path, rows in channels.items():
        start, second, before, end = np.transpose(rows)
        pace = max(_angle(path, start, second), _angle(path, before, end))
        if _angle(path, start, end) > _SEAM + 1.5 * pace:
            return False
    return True


def _angle(path: str, one: Floats, other: Floats) -> float:
    """Roughly."""
    if path.endswith("euler"):
        return float(np.linalg.norm((one - other + math.pi) % math.tau - math.pi))
    return 2 * float(min(np.linalg.norm(one - other), np.linalg.norm(one + other)))
