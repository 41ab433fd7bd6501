"""Places a blend tree's children by the speeds of their clips."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..model.arrays import Floats
from ..model.errors import AnimatorError, Report
from ..model.graph import State, clip_motions
from ..model.locomotion import LocomotionSet
from ..model.names import listed
from ..nodes.compile import compile_blend_tree
from ..nodes.overrides import replacements_of
from ..offline.clip_speeds import ground_velocities
from ..offline.graph.leaves import leaves_of
from ..scene.properties.locomotion.conversion import read_locomotion
from ..scene.read.character import read_character

_SOURCES = {"sideways_speed": 0, "forward_speed": 1}


def fit_thresholds(rig: Object, state: Any, report: Report) -> None:
    """Those of the tree that the state shows. A nested tree goes to the mean of its clips."""
    owner, rows = state.shown_tree(), state.rows_of(state.shown_tree())
    tree = compile_blend_tree(state, owner, replacements_of(rig))
    character = read_character(rig, Report())
    names = {motion.clip for motion in clip_motions(tree)}
    clips = [clip for clip in character.clips if clip.name in names]
    if missing := names - {clip.name for clip in clips}:
        what = "A row has no action" if "" in missing else f"'{rig.name}' doesn't export {listed(sorted(missing))}"
        raise AnimatorError(f"{what}, so its speed is unknown. Choose one of the character's actions.")
    found = ground_velocities(character.skeleton, clips, read_locomotion(rig, Report()) or LocomotionSet())
    velocities = dict(zip((clip.name for clip in clips), found, strict=True))
    path = [state, *state.path_to(owner)]
    pace, mirror = float(np.prod([it.speed for it in path])), sum(it.mirror for it in path) % 2 == 1
    positions = []
    for child in tree.children:
        leaves = leaves_of(State("", "", child.motion, mirror=mirror != child.mirror))
        own = [velocities[it.motion.clip] * it.speed * (-1 if it.mirror else 1, 1) for it in leaves] or [np.zeros(2)]
        positions.append(np.round(_along(owner.blend_uses(), np.array(own) * pace * child.speed), 2) + 0.0)
    if len(rows) > 1 and not np.any(positions):
        raise AnimatorError("None of these actions travels or steps, so they have no speeds. Type the thresholds.")
    for row, position in zip(rows, positions, strict=True):
        row.position[: len(position)] = position.tolist()
    report.note("Thresholds in m/s: " + "; ".join(", ".join(f"{value:g}" for value in it) for it in positions))


def _along(uses: list[Any], velocities: Floats) -> Floats:
    axes = [_SOURCES.get(use.source) for use in uses]
    if axes == [None]:
        return np.linalg.norm(velocities, axis=1).mean(keepdims=True)
    is_swapped = axes[0] == 1 or axes[1:] == [0]
    return velocities.mean(axis=0)[:: -1 if is_swapped else 1][: len(uses)]
