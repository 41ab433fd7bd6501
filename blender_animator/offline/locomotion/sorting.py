"""Sorts a character's clips into databases: a pack's loops by their roles, and captured takes by what they do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.ground import heading_of
from ...model.locomotion import ClipRange, Database, DatabaseKind, LocomotionSet, Role
from .analysis import LocomotionAnalysis, cannot_walk
from .biped import find_body
from .casting import Casting, Part
from .clip_survey import GAITS, SurveyedClip, survey
from .cycles import find_cycle
from .labels import RUNNING
from .loops import Loop
from .one_shots import landing_posture
from .stage import Stage
from .travel import with_travel

LOOPS, CROUCH_LOOPS = "Loops", "Crouch Loops"
_BLENDED = (LOOPS, CROUCH_LOOPS)
_ONCE = {Role.TURN: "Turn", Role.TAKE_OFF: "Jump", Role.FALL: "Fall", Role.LAND: "Land", Role.HEAVY_LAND: "Heavy Land"}
_CAPTURED = {
    "Idle": (Role.IDLE,),
    "Walk": (Role.WALK, Role.START, Role.STOP, Role.PIVOT, Role.TURN),
    "Run": (Role.RUN, Role.SPRINT),
    "Crouch": (Role.CROUCH_WALK, Role.CROUCH_IDLE),
    "Jump": (Role.JUMP,),
}
_CAPTURE_SECONDS = 3.0
_LEAST_WALK = 3.0  # an adult's metres in one take, where no cycle is found: less may be a stagger or a lunge
_RUN, _SPRINT, _WALK = 1.6, 1.25, 0.4  # of the next gait's speed, for a gait that has no loop
_LEAST_RUN = 1.2  # times the walk
_SIDEWAYS, _BACKWARD = 0.8, 0.65  # shares of the speed, for a way that has no loop


@dataclass(frozen=True, eq=False)
class Sorting:
    stage: Stage
    captured: bool  # long takes to search, and not a pack of loops
    parts: dict[str, list[Part]]  # by database; none is empty
    kinds: dict[str, DatabaseKind]
    speeds: dict[str, float]  # by the names of Movement's fields
    left_out: dict[str, list[str]]  # clips by the reason

    @property
    def databases(self) -> tuple[Database, ...]:
        takes = {name: tuple(dict.fromkeys(part.take for part in parts)) for name, parts in self.parts.items()}
        return tuple(Database(name, takes[name], self.kinds[name]) for name in takes)


def sort_clips(character: Character, report: Report, only: Sequence[ClipRange] = ()) -> Sorting:
    """Of all its clips, or `only` of these. Refuses a set that can't walk."""
    settings = character.locomotion or LocomotionSet()
    if not character.clips:
        raise AnimatorError(f"'{character.name}' has no clips to make locomotion from. Add walking or running takes.")
    character = with_travel(character)
    stage = Stage(character.skeleton, find_body(character.skeleton, character.clips, settings), character.clips)
    names = {take.clip for take in only}
    clips = [each for each in survey(stage, settings.overrides) if not only or each.clip.name in names]
    casting = Casting(clips)
    loops = casting.loops()
    captured = not any(part.speed for part in loops) or any(_is_captured(each, casting.named) for each in clips)
    if captured:
        parts, speeds = _captured(character, stage, casting, only, report)
    else:
        parts = {LOOPS: loops, CROUCH_LOOPS: casting.crouched()}
        speeds = _loop_speeds(loops, parts[CROUCH_LOOPS])
        for part in casting.changes():
            gait = "Walk" if part.speed**2 < speeds["walk_speed"] * speeds["run_speed"] else "Run"
            parts.setdefault(_ONCE.get(part.role, f"{gait} {part.role.title()}"), []).append(part)
    kinds = {name: DatabaseKind.BLEND if name in _BLENDED else DatabaseKind.SEARCH for name in parts}
    kinds["Turn"] = DatabaseKind.ONCE
    for part in casting.in_air() or ([] if parts.get("Jump") else _stride_in_air(stage, clips, parts[LOOPS])):
        parts[_ONCE[part.role]], kinds[_ONCE[part.role]] = [part], DatabaseKind.ONCE
        if part.role in (Role.LAND, Role.HEAVY_LAND) and parts[LOOPS]:
            name, each = f"{_ONCE[part.role]} {LOOPS}", next(c for c in clips if c.clip.name == part.take.clip)
            posture = landing_posture(stage, each.clip, part.take, part.role is Role.HEAVY_LAND)
            parts[name], kinds[name] = [Part(posture, part.role), *parts[LOOPS]], DatabaseKind.BLEND
    used = (part.take.clip for members in parts.values() for part in members)
    return Sorting(stage, captured, {n: p for n, p in parts.items() if p}, kinds, speeds, casting.left_out(used))


def _may_be_captured(each: SurveyedClip) -> bool:
    return each.override.role is not Role.NONE and (each.chosen or not each.name.other_doing)


def _is_captured(each: SurveyedClip, named: bool) -> bool:
    """A long walk or run over the ground. A pack's loop holds a cycle or two."""
    if not _may_be_captured(each) or each.clip.seconds < _CAPTURE_SECONDS:
        return False
    is_gait = (each.override.role if each.chosen else each.name.role) in GAITS or not named
    repeats = not each.loop or each.clip.seconds > 2.5 * each.loop.seconds
    return is_gait and repeats and each.reach > 2 * each.stage.body.size


def _loop_speeds(loops: list[Part], crouched: list[Part]) -> dict[str, float]:
    def speed(role: Role, parts: list[Part], way: float = 0.0) -> float:
        along = [part.speed for part in parts if part.role is role and abs(abs(part.direction) - way) < 0.6]
        return along[-1] if along else 0.0

    walk, run, sprint = (speed(role, loops) for role in (Role.WALK, Role.RUN, Role.SPRINT))
    walk = walk or _WALK * (run or sprint) or max(part.speed for part in loops)
    run = max(run, _LEAST_RUN * walk) if run else sprint / _SPRINT if sprint > _SPRINT * _RUN * walk else _RUN * walk

    def share(way: float, otherwise: float) -> float:
        shares = speed(Role.RUN, loops, way) / run or speed(Role.WALK, loops, way) / walk
        return float(np.clip(shares or otherwise, 0.4, 1 if speed(Role.RUN, loops, way) else otherwise))

    return {
        "walk_speed": walk,
        "run_speed": run,
        "sprint_speed": sprint if sprint > run else _SPRINT * run,
        "crouch_speed": speed(Role.CROUCH_WALK, crouched) or walk,
        "sideways_share": share(np.pi / 2, _SIDEWAYS),
        "backward_share": share(np.pi, _BACKWARD),
    }


def _captured(
    character: Character, stage: Stage, casting: Casting, only: Sequence[ClipRange], report: Report
) -> tuple[dict[str, list[Part]], dict[str, float]]:
    """Stretches to search, and loops cut from them for the speeds and directions that they lack."""
    clips = {each.clip.name: each for each in casting.clips if _may_be_captured(each)}
    casting.reasons |= dict.fromkeys(clips, "it doesn't stand, walk, run or jump, or another take does so better")
    takes = [take for take in only if take.clip in clips] or list(map(ClipRange, clips))
    analysis = LocomotionAnalysis(character, stage.body, takes or [ClipRange(character.clips[0].name)], report)
    readings, speeds = {reading.take.take.clip: reading for reading in analysis.readings}, analysis.speeds()

    def part(take: ClipRange, role: Role) -> Part:
        reading = readings.get(take.clip)
        if not reading or role in (Role.IDLE, Role.JUMP) or not reading.stepping.any():
            return Part(take, role)
        way = heading_of(reading.take.velocity[reading.stepping].sum(axis=0))
        return Part(take, role, float(np.median(reading.speeds[reading.stepping])), float(way))

    parts = {}
    for name, found in analysis.databases().items():
        roles = _CAPTURED[name]
        parts[name] = [part(take, roles[0]) for take in found if not clips[take.clip].chosen]
        chosen = (each for each in clips.values() if each.override.role in roles and name != "Jump")
        parts[name] += [part(ClipRange(each.clip.name, mirror=True), each.override.role) for each in chosen]

    def cycles(role: Role, speed: float) -> list[Part]:
        ways = (0.0, 1.0), (np.pi, speeds["backward_share"])
        found = (find_cycle(stage, analysis.readings, speed * s, way, role is Role.CROUCH_WALK) for way, s in ways)
        return [_loop_part(loop, role) for loop in found if loop]

    loops = cycles(Role.WALK, speeds["walk_speed"])
    if speeds["run_speed"] > 1.3 * speeds["walk_speed"]:
        loops += cycles(Role.RUN, speeds["run_speed"])
    furthest = max(reading.speeds[reading.stepping].sum() / reading.take.rate for reading in analysis.readings)
    if not loops and furthest < _LEAST_WALK * stage.body.size:
        raise cannot_walk(character.name)
    if loops and speeds["run_speed"] < _LEAST_RUN * speeds["walk_speed"]:  # the loops make up the missing gait
        if speeds["run_speed"] > RUNNING * stage.body.size**0.5:
            speeds["walk_speed"] = _WALK * speeds["run_speed"]
            parts["Walk"], parts["Run"] = [], parts["Run"] + [replace(each, role=Role.RUN) for each in parts["Walk"]]
        else:
            speeds["run_speed"] = _RUN * speeds["walk_speed"]
            speeds["sprint_speed"] = _SPRINT * speeds["run_speed"]
    idles = [replace(idle, take=replace(idle.take, mirror=False)) for idle in parts["Idle"][:1]]
    parts[LOOPS] = idles + loops if loops else []
    crouched = cycles(Role.CROUCH_WALK, speeds["crouch_speed"]) if parts["Crouch"] else []
    parts[CROUCH_LOOPS] = crouched and [p for p in casting.crouched() if p.role is Role.CROUCH_IDLE] + crouched
    return parts, speeds


def _loop_part(loop: Loop, role: Role) -> Part:
    return Part(loop.source, role, loop.speed, loop.direction)


def _stride_in_air(stage: Stage, clips: Sequence[SurveyedClip], loops: list[Part]) -> list[Part]:
    """With no jump, the character holds the widest stride of its run."""
    ahead = [part for part in loops if part.speed and np.cos(part.direction) > 0.9]
    if not ahead:
        return []
    take = next((part for part in ahead if part.role is Role.RUN), ahead[0]).take
    each = next(each for each in clips if each.clip.name == take.clip)
    first, rate = round(take.start * each.clip.rate), each.clip.rate
    feet = each.model[first : round(min(take.end, each.clip.seconds) * rate), :, :3, 3][:, stage.body.feet]
    frame = first + int(np.linalg.norm(feet[:, 0] - feet[:, 1], axis=1).argmax())
    return [Part(ClipRange(take.clip, round(frame / rate, 4), round((frame + 1) / rate, 4)), Role.FALL, stand_in=True)]
