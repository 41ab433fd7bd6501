"""Sub-state machines and nested blend trees in the node tree."""

import random
from dataclasses import replace

import pytest

from blender_animator.model.errors import Report
from blender_animator.model.graph import ANY_STATE, EXIT, BlendTree
from blender_animator.model.nesting import Nesting
from tests.support.graphs import LENGTHS, PARAMETERS, random_nested_graph, random_value
from tests.support.reference_animator import ReferenceAnimator


def played(graph):
    animator, rng, log = ReferenceAnimator(graph, LENGTHS), random.Random(0), []
    for _ in range(60):
        for parameter in rng.sample(PARAMETERS, 3):
            animator.set(parameter.name, random_value(rng, parameter.name))
        log += animator.step(0.37)
    return log


def drawable(seed):
    """A random graph without what the editor can't draw: ends that can't be joined, and entries that lead nowhere."""
    graph = random_nested_graph(seed)
    (layer,), nesting = graph.layers, Nesting(graph.layers[0])
    machines = tuple(replace(it, entry=nesting.entry(it.id)) for it in layer.machines)
    kept = [t for t in layer.transitions if nesting.is_joined(t)]
    kept = tuple(replace(t, to_self=True) if t.source == ANY_STATE and t.target[0] == "M" else t for t in kept)
    return replace(graph, layers=(replace(layer, machines=machines, transitions=kept, entry=nesting.entry("")),))


def test_random_graphs_are_built_grouped_and_ungrouped_and_play_the_same(blender):
    from blender_animator.nodes.build import build_tree
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.grouping import group, ungroup
    from blender_animator.nodes.lookup import machines_of, members_of, states_of, trees_in
    from blender_animator.nodes.tidy import tidy

    for seed in range(25):
        graph, rng = drawable(seed), random.Random(seed)
        root = build_tree(graph, {}, "Random")
        built = compile_graph(root)
        assert [it[1:] for it in played(built)] == [it[1:] for it in played(graph)], seed
        expected = played(built)
        for _ in range(2):
            tree = rng.choice([it for it in trees_in(root) if states_of(it)])
            group(tree, [it for it in members_of(tree) if it == states_of(tree)[0] or rng.random() < 0.6])
            tidy(tree)
            assert played(compile_graph(root)) == expected, seed
        while machines := [it for tree in trees_in(root) for it in machines_of(tree)]:
            ungroup(rng.choice(machines), Report())
            tidy(root)
            assert played(compile_graph(root)) == expected, seed
        for tree in list(blender.data.node_groups):
            blender.data.node_groups.remove(tree)


@pytest.fixture
def grouped(built, editor):
    built.before = built.graph().layers[0]
    editor.select(built.states["Move"], built.states["Strafe"])
    editor.ops.blender_animator.group_states()
    built.machine = built.tree.nodes.active
    return built


def test_grouping_changes_nothing_but_where_the_states_lie(grouped, editor):
    layer = grouped.graph().layers[0]
    assert {it.name for it in layer.states if it.machine == grouped.machine.uid} == {"Move", "Strafe"}
    assert {replace(it, machine="") for it in layer.states} == set(grouped.before.states)
    assert (layer.transitions, layer.machines[0].entry) == (grouped.before.transitions, "move")
    editor.ops.blender_animator.ungroup_states()
    after = grouped.graph().layers[0]
    assert (set(after.states), after.transitions) == (set(grouped.before.states), grouped.before.transitions)


def test_tab_goes_in_and_out_and_a_problem_leads_inside(grouped, editor):
    from blender_animator.nodes.problems import tree_problems

    ops, inner = editor.ops.blender_animator, grouped.machine.tree
    ops.edit_machine()
    assert editor.space.edit_tree == inner
    ops.add_machine()
    ops.edit_machine()
    ops.add_state()
    assert len(editor.space.path) == 3
    ops.edit_machine(leave=True, depth=0)
    assert editor.space.edit_tree == grouped.tree
    grouped.tree.target = "FULL"
    problem = tree_problems(grouped.tree, grouped.rig)[0]
    ops.show_problem(index=0, message=problem.message)
    assert (len(editor.space.path), editor.space.edit_tree.nodes.active.uid) == (3, problem.state)


def test_links_to_exit_and_from_a_machine_become_transitions(grouped):
    from blender_animator.nodes.tidy import tidy

    inner, tree = grouped.machine.tree, grouped.tree
    inner.links.new(inner.nodes["Move"].outputs[0], inner.nodes["Exit"].inputs[0])
    tree.links.new(grouped.machine.outputs[0], grouped.states["Jump"].inputs[0])
    tidy(inner), tidy(tree)
    new = grouped.graph().layers[0].transitions[-2:]
    assert [(it.source, it.target) for it in new] == [("move", EXIT), (grouped.machine.uid, "jump")]


@pytest.mark.parametrize("into_itself", [False, True])
def test_a_pasted_machine_has_states_of_its_own(grouped, editor, into_itself):
    from blender_animator.nodes.tidy import tidy

    editor.ops.node.clipboard_copy()
    if into_itself:
        editor.ops.blender_animator.edit_machine()
    editor.ops.node.clipboard_paste()
    tidy(editor.space.edit_tree)
    layer = grouped.graph().layers[0]
    ids = {it.name: it.id for it in layer.states}
    assert (len(layer.machines), len(set(ids.values())), layer.machines[1].entry) == (2, 8, ids["Move 2"])
    leads = {(it.source, it.target) for it in layer.transitions}
    assert {(ids["Move 2"], ids["Strafe 2"]), (ids["Move 2"], "stop"), ("move", "strafe")} <= leads


def test_a_copied_graph_is_edited_apart_and_a_deleted_machine_takes_its_arrows(grouped, editor):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.tidy import tidy

    graph, copy = grouped.graph(), grouped.tree.copy()
    editor.ops.blender_animator.edit_machine()
    editor.space.edit_tree.nodes["Move"].speed = 3
    assert compile_graph(copy, grouped.rig) == graph != grouped.graph()
    editor.ops.blender_animator.edit_machine(leave=True)
    grouped.tree.nodes.remove(grouped.machine)
    tidy(grouped.tree)
    assert [it.id for it in grouped.graph().layers[0].transitions] == ["leap", "land", "rest"]


def test_machines_survive_saving_and_appending(blender, built, tmp_path):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.grouping import group

    group(built.tree, [built.states["Move"]])
    graph, path = compile_graph(built.tree), str(tmp_path / "graph.blend")
    blender.data.libraries.write(path, {built.tree})
    blender.ops.wm.read_homefile(use_empty=True)
    with blender.data.libraries.load(path) as (_, here):
        here.node_groups = ["Hero"]
    assert compile_graph(here.node_groups[0]) == graph


def test_a_blend_tree_nests_and_a_removed_one_takes_its_rows(built, editor):
    ops, state = editor.ops.blender_animator, built.states["Move"]
    before = built.graph().layers[0].states[1].motion
    editor.select(state)
    ops.add_blend_child(nested=True)
    ops.add_blend_child()
    row = state.children[5]
    row.action, row.speed, row.offset, row.mirror = built.actions["Run"], 2, 0.5, True
    nested = built.graph().layers[0].states[1].motion.children[2].motion
    assert isinstance(nested, BlendTree)
    assert (nested.parameters, len(nested.children)) == (("pace",), 3)
    last = nested.children[2]
    assert (last.motion.clip, last.position, last.speed, last.offset, last.mirror) == ("Run", (2, 0), 2, 0.5, True)
    ops.remove_blend_child(index=2)
    assert (built.graph().layers[0].states[1].motion, len(state.children)) == (before, 2)
