"""A tree's problems, and mending them."""

from functools import lru_cache

import bpy

from ..model.graph import Graph
from ..offline.graph.classic_rules import USUAL_FPS
from ..offline.graph.problem import Problem
from ..offline.graph.problems import problems_of
from ..scene.properties.rigs import actions_of, clip_name, engine_name
from ..scene.rate import scene_rate
from ..scene.read.action_ranges import range_of
from .build import apply_graph
from .compile import compile_graph
from .overrides import played_actions
from .tree import AnimatorTree


def tree_problems(root: AnimatorTree, rig: bpy.types.Object | None, fps: float = USUAL_FPS) -> list[Problem]:
    """Writes nothing. Without a rig, every action counts as a clip. `fps` is the classic game's."""
    used = played_actions(root, rig)
    actions = [action for action in (actions_of(rig) if rig else bpy.data.actions) if action in used]
    clips = tuple((clip_name(action), _timing(action, rig)) for action in actions)
    masked = rig and any(layer.use_mask for layer in root.layers)
    bones = tuple(map(engine_name, rig.data.bones)) if masked else None  # type: ignore[union-attr]
    return _problems(compile_graph(root, rig), clips, bones, fps)


def mend(root: AnimatorTree, rig: bpy.types.Object | None, problem: Problem) -> None:
    actions = {clip_name(action): action for action in (actions_of(rig) if rig else bpy.data.actions)}
    apply_graph(root, problem.fix.apply(compile_graph(root, rig)), actions, rig)


def _timing(action: bpy.types.Action, rig: bpy.types.Object | None) -> tuple[int, float]:
    """The frames and the rate that the export will give it."""
    if rig:
        span = range_of(rig, action)
        return len(span.frames), span.rate
    first, last = action.frame_range[:]
    return max(round(last - first), 1) + 1, scene_rate()


@lru_cache(maxsize=4)
def _problems(
    graph: Graph, clips: tuple[tuple[str, tuple[int, float]], ...], bones: tuple[str, ...] | None, fps: float
) -> list[Problem]:
    return problems_of(graph, dict(clips), bones, fps)
