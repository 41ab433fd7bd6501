"""States for actions: a first graph, or all of them in frames of related names."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import bpy

from ..scene.properties.rigs import actions_of, clip_name
from ..scene.translations import pgettext_data
from .edits import add_node, add_terminals, beside_states, new_tree, set_entry
from .lookup import STATE, corner_of, entry_id, graph_of, members_of, root_of, states_of, used_actions
from .looping import loops
from .naming import name_words
from .overrides import played_actions
from .session import quiet
from .states import STATE_WIDTH, AnimatorState
from .tree import AnimatorTree

_FEW = 12  # up to here there are no frames, and there is room for arrows between the states
_ROW, _GUTTER, _FRAME_GAP = 100, 110, 70
_ASPECT = 1.3  # between a whole window and an editor beside the viewport

Family = tuple[str, list[bpy.types.Action]]


def graph_for(rig: bpy.types.Object, *, small: bool = True) -> AnimatorTree:
    """The rig's graph, or a new one with a state for each action. Of many, a `small` one takes only the idle."""
    tree = graph_of(rig)
    if tree is None:
        tree = rig.blender_animator.graph = new_tree(rig.name)  # type: ignore[attr-defined]
        actions = actions_of(rig)
        add_states(tree, [_plainest_idle(actions)] if small and len(actions) > _FEW else actions)
    return tree


def unused_actions(root: AnimatorTree, rig: bpy.types.Object) -> list[bpy.types.Action]:
    used = used_actions(root) | played_actions(root, rig)
    return [action for action in actions_of(rig) if action not in used]


def _plainest_idle(actions: Sequence[bpy.types.Action]) -> bpy.types.Action:
    idles = [action for action in actions if "idle" in action.name.casefold()]
    return min(idles, key=lambda action: len(action.name), default=actions[0])


def add_state(tree: AnimatorTree, action: bpy.types.Action | None, corner: tuple[float, float]) -> AnimatorState:
    state = add_node(tree, STATE, corner)
    if action:
        root = root_of(tree)
        with quiet():
            state.clip.action = action
            state.loop = loops(action, next((obj for obj in bpy.data.objects if graph_of(obj) == root), None))
        state.rename_uniquely(clip_name(action))
        state.width = _width(action)
    return state


def free_corner(tree: AnimatorTree) -> tuple[float, float]:
    """The first place for a state, in columns of four from the first one, that leaves room for arrows."""
    taken = [(*corner_of(node), node.width) for node in tree.nodes if node.bl_idname != "NodeFrame"]
    left, top = beside_states(tree, 0)
    corners = ((left + 220 + 280 * (place // 4), top - 150 * (place % 4)) for place in count())
    return next(
        (x, y)
        for x, y in corners
        if all(abs(y - high) > 110 or not -230 < x - at < width + 40 for at, high, width in taken)
    )


def add_states(tree: AnimatorTree, actions: Sequence[bpy.types.Action]) -> None:
    """Lay them out to the right of what is there. The plainest idle becomes the entry of a layer that has none."""
    first = _plainest_idle(actions) if actions else None
    present = members_of(tree)
    left = max((corner_of(state)[0] + state.width + 2 * _GUTTER for state in present), default=0.0)
    top = max((corner_of(state)[1] for state in present), default=0.0)
    ordered = sorted(actions, key=lambda action: action != first)
    with quiet():
        if len(actions) <= _FEW:
            _lay_out_few(tree, ordered, left, top)
        else:
            _lay_out_families(tree, _families(ordered), left, top)
        add_terminals(tree)
        if first and not entry_id(tree):
            set_entry(tree, next(state.uid for state in states_of(tree) if state.clip.action == first))
    tree.nodes.active = None


def _width(action: bpy.types.Action) -> float:
    return min(max(STATE_WIDTH, 6.5 * len(action.name) + 70), 320)


def _lay_out_few(tree: AnimatorTree, actions: list[bpy.types.Action], left: float, top: float) -> None:
    rows = max(round((1.8 * len(actions)) ** 0.5), 1)
    pitch = max(map(_width, actions), default=0) + _GUTTER
    for place, action in enumerate(actions):
        add_state(tree, action, (left + pitch * (place // rows), top - 150 * (place % rows)))


def _families(actions: list[bpy.types.Action]) -> list[Family]:
    """Group by the first word that tells names apart. The first action's family comes first, and it leads it."""
    words = [name_words(action.name) or [""] for action in actions]
    while all(len(name) > 1 and name[0] == words[0][0] for name in words):
        words = [name[1:] for name in words]
    by_word = defaultdict(list)
    for action, name in zip(actions, words, strict=True):
        by_word[name[0][:1].upper() + name[0][1:]].append(action)
    families: dict[str, list[bpy.types.Action]] = defaultdict(list)
    other = pgettext_data("Other")
    for word, members in by_word.items():
        families[word if word and len(members) > 1 else other] += members
    return sorted(families.items(), key=lambda family: (family[1][0] != actions[0], family[0] == other, family[0]))


def _lay_out_families(tree: AnimatorTree, families: list[Family], left: float, top: float) -> None:
    """Of all column heights, take the one that shows the whole at the largest size."""
    widths = [max(map(_width, members)) for _, members in families]
    sizes = [len(members) for _, members in families]
    plans = (_columns(sizes, widths, rows) for rows in range(3, 3 * round(sum(sizes) ** 0.5)))
    plan = min(plans, key=lambda plan: max(max(x / _ASPECT, down) for corners in plan for x, down in corners))
    for (word, members), width, corners in zip(families, widths, plan, strict=True):
        frame = add_node(tree, "NodeFrame", (0, 0))
        frame.label = word
        for action, (x, down) in zip(members, corners, strict=True):
            state = add_state(tree, action, (left + x, top - down))
            state.width, state.parent = width, frame


def _columns(sizes: list[int], widths: list[float], rows: int) -> list[list[tuple[float, float]]]:
    """Each family's corners, y down, when they fill columns of `rows` states from the top."""
    plan, left, right, depth = [], 0.0, 0.0, 0.0
    for size, width in zip(sizes, widths, strict=True):
        tall = math.ceil(size / math.ceil(size / rows))
        if depth and depth + tall * _ROW > rows * _ROW:
            depth, left = 0.0, right + _GUTTER
        plan.append([(left + (width + 40) * (at // tall), depth + _ROW * (at % tall)) for at in range(size)])
        right, depth = max(right, plan[-1][-1][0] + width), depth + tall * _ROW + _FRAME_GAP
    return plan
