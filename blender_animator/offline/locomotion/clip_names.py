"""What a clip's name says that it is for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.locomotion import Role

_SPELLINGS = {
    "idle": "idle idling stand standing breathe breathing",
    "walk": "walk walking walks",
    "jog": "jog jogging",
    "run": "run running runs",
    "sprint": "sprint sprinting",
    "strafe": "strafe strafing sidestep move moving backpedal",
    "crouch": "crouch crouched crouching sneak sneaking",
    "jump": "jump jumping leap",
    "fall": "fall falling air airborne midair inair",
    "land": "land landing",
    "heavy": "heavy hard high",
    "start": "start starting begin takeoff launch",
    "stop": "stop stopping end",
    "pivot": "pivot",
    "turn": "turn turning",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
_PLAIN = """loop looping cycle in place inplace ip rm root motion anim animation action armature mixamo com layer
    take to forward forwards fwd front back backward backwards bwd left right lt rt fl fr bl br normal
    default neutral full"""
_OTHER_DOINGS = """attack melee slash stab punch kick block parry hit hurt damage stun death die dead dying defeat sit
    seated lie lying sleep kneel crawl prone swim dive fly climb ladder hang vault wall roll dodge evade slide flip
    shoot fire reload aim throw spell spellcast cast dance cheer wave taunt talk emote victory drive ride push pull
    pick pickup carry interact fix use pose tpose"""
_GAITS = {"sprint": Role.SPRINT, "run": Role.RUN, "jog": Role.RUN, "walk": Role.WALK}


@dataclass(frozen=True)
class ClipName:
    role: Role  # AUTO where it names none
    meanings: frozenset[str]
    extras: int  # words such as "sword" or "tired"; the clip with the fewest is the plain one
    other_doing: str  # a word that rules the clip out


def read_names(names: Sequence[str]) -> dict[str, ClipName]:
    """A word that most of the names have, such as the character's, says nothing."""
    split = [[word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)] for name in names]
    counts = Counter(word for words in split for word in set(words))
    shared = {word for word, count in counts.items() if count > max(0.7 * len(names), 1) and word not in _MEANINGS}
    return {name: _read([w for w in words if w not in shared]) for name, words in zip(names, split, strict=True)}


def _read(words: list[str]) -> ClipName:
    meanings = [_MEANINGS.get(word, word) for word in words]
    extras = [word for word in words if word not in _MEANINGS and word not in _PLAIN.split() and len(word) > 1]
    other = next((word for word in extras if _stems(word) & set(_OTHER_DOINGS.split())), "")
    role = _role(meanings)
    moving_jump = role in (Role.JUMP, Role.TAKE_OFF, Role.LAND) and not _GAITS.keys().isdisjoint(meanings)
    return ClipName(role, frozenset(meanings), len(extras) + moving_jump, other)


def _stems(word: str) -> set[str]:
    stem = word.removesuffix("ing")
    return {word, word.removesuffix("s"), *((stem, stem + "e", stem[:-1]) if stem != word else ())}


def _role(meanings: list[str]) -> Role:
    has = set(meanings)
    gait = next((role for word, role in _GAITS.items() if word in has), None)
    sets_off = "to" in has and "idle" in meanings[: meanings.index("to")]
    rules = (
        ("land" in has or {"jump", "stop"} <= has, Role.HEAVY_LAND if "heavy" in has else Role.LAND),
        ("fall" in has or ("jump" in has and has & {"loop", "idle", "down"} and "start" not in has), Role.FALL),
        ({"take", "off"} <= has or ("jump" in has and has & {"start", "up"}), Role.TAKE_OFF),
        ("jump" in has, Role.JUMP),
        ("crouch" in has and has & {"to", "start", "stop", "turn", "pivot", "enter", "exit"}, Role.NONE),
        ("crouch" in has, Role.CROUCH_IDLE if "idle" in has and not gait else Role.CROUCH_WALK),
        ("start" in has or (gait and sets_off), Role.START),
        ("stop" in has or (gait and {"to", "idle"} <= has), Role.STOP),
        ("pivot" in has or (gait and "turn" in has), Role.PIVOT),
        ("turn" in has, Role.TURN),
        (gait, gait or Role.AUTO),
        ("idle" in has and "strafe" not in has, Role.IDLE),
    )
    return next((role for holds, role in rules if holds), Role.AUTO)
