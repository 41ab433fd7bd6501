"""Gives starts, stops, pivots and turns that were made in place the travel that their planted feet imply."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...model.arrays import Bools, Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.ground import turned
from ...model.locomotion import ClipRange, LocomotionSet, Role
from ...model.vectors import length
from ..clips.root_motion import with_root_motion
from .biped import find_body
from .clip_names import read_names
from .clip_survey import CHANGES
from .signals import rolling_minimum, smoothed
from .stage import Stage

# Distances are an adult's; BipedBones.size scales them.
_PLANTED = 0.02  # above a sole's lowest
_IN_PLACE = 0.5  # hips that get further than this travel by themselves
_LEAST_TRAVEL = 0.3
_LEAST_TURN = np.radians(35)
_FLOOR_REACH = 0.7  # seconds each way within which each foot is down
_SMOOTHING = 0.04  # seconds


def with_travel(character: Character, only: Container[str] | None = None) -> Character:
    """With its clips, or `only` those of these names, as locomotion plays them."""
    settings = character.locomotion or LocomotionSet()
    names = [clip.name for clip in character.clips]
    if not (used := [name for name in names if only is None or name in only]):
        return character
    roles = {name: read.role for name, read in read_names(names).items()}
    roles |= {each.clip: each.role for each in settings.overrides if each.role is not Role.AUTO}
    if not (changes := {name for name in used if roles[name] in CHANGES}):
        return character
    stage = Stage(character.skeleton, find_body(character.skeleton, character.clips, settings), character.clips)
    clips = (_travelling(stage, clip, roles[clip.name]) if clip.name in changes else clip for clip in stage.clips)
    return replace(character, clips=tuple(clips))


def _travelling(stage: Stage, clip: Clip, role: Role) -> Clip:
    """The clip itself, unless it stays on the spot while the ground moves under its feet."""
    if clip.frames < 5:
        return clip
    body, (model, _) = stage.body, stage.model(clip, ClipRange(clip.name), clip.rate)
    if length(np.ptp(model[:, body.hips, :2, 3], axis=0)) > _IN_PLACE * body.size:
        return clip
    heights = model[:, body.toes + body.feet, 2, 3]
    floors = np.column_stack([rolling_minimum(each, round(_FLOOR_REACH * clip.rate)) for each in heights.T])
    soles = (heights - floors).reshape(-1, 2, 2).min(axis=1)
    soles = np.maximum(soles[1:], soles[:-1])
    planted = (soles <= soles[:, ::-1]) & (soles < _PLANTED * body.size)
    if not planted.any():
        return clip
    feet = model[:, body.feet, :3, :3]
    turns = feet[1:] @ np.linalg.pinv(feet[:-1])
    yaws = np.arctan2(turns[..., 1, 0] - turns[..., 0, 1], turns[..., 0, 0] + turns[..., 1, 1])
    headings = _against(yaws[..., None], planted, clip.rate)[:, 0]
    own = np.unwrap(stage.headings(model))
    if role not in (Role.PIVOT, Role.TURN) or not abs(own[-1] - own[0]) < _LEAST_TURN < abs(headings[-1]):
        headings[:] = 0
    else:  # feet also swivel, and turns are made in eighths, up to a half
        headings *= np.clip(np.round(headings[-1] / (np.pi / 4)), -4, 4) * np.pi / 4 / headings[-1]
    centre = model[:, body.hips, :2, 3].mean(axis=0)
    toes = turned(model[..., :2, 3][:, body.toes] - centre, headings[:, None])
    places = _against(np.diff(toes, axis=0), planted, clip.rate)
    if length(np.ptp(places, axis=0)) < _LEAST_TRAVEL * body.size and not headings.any():
        return clip
    places += centre - turned(centre, headings)
    return with_root_motion(stage.skeleton, clip, np.column_stack([places, headings, np.zeros(clip.frames)]))


def _against(steps: Floats, planted: Bools, rate: float) -> Floats:
    """The path (frames, n) that undoes the planted foot's `steps` (frames - 1, 2, n). It coasts through flight."""
    frames = np.flatnonzero(planted.any(axis=1))
    known = steps[frames, planted[frames].argmax(axis=1)]
    known = np.median(sliding_window_view(np.pad(known, ((2, 2), (0, 0)), mode="edge"), 5, axis=0), axis=-1)
    filled = np.column_stack([np.interp(np.arange(len(steps)), frames, column) for column in known.T])
    return -np.cumsum(np.pad(smoothed(filled, _SMOOTHING * rate), ((1, 0), (0, 0))), axis=0)
