"""What Blender's own editing does to a graph."""

from dataclasses import replace

from blender_animator.model.graph import ANY_STATE, Comparison
from tests.support.trees import full_graph


def arrows(graph, layer=0):
    names = {ANY_STATE: "Any"} | {state.id: state.name for state in graph.layers[layer].states}
    return [(names[it.source], names[it.target]) for it in graph.layers[layer].transitions]


def ids_are_unique(graph):
    ids = [item.id for layer in graph.layers for item in (*layer.states, *layer.transitions)]
    return len(ids) == len(set(ids))


def test_a_link_becomes_a_transition_so_a_cycle_has_no_link(built):
    idle, move = built.states["Idle"], built.states["Move"]
    built.tree.links.new(move.outputs[0], idle.inputs[0])
    added = built.graph().layers[0].transitions[-1]
    assert not built.tree.links
    assert (added.source, added.target) == ("move", "idle")
    assert (added.has_exit_time, added.exit_time, added.offset, added.duration) == (True, 1, 0, 0.3)


def test_a_link_from_entry_sets_the_entry(built):
    built.tree.links.new(built.tree.nodes["Entry"].outputs[0], built.states["Jump"].inputs[0])
    assert built.graph().layers[0].entry == "jump"
    assert arrows(built.graph()) == arrows(full_graph())


def test_a_tree_made_with_blenders_own_new_sets_itself_up(blender):
    from blender_animator.nodes.compile import compile_graph

    tree = blender.data.node_groups.new("Plain", "BlenderAnimatorTree")
    assert compile_graph(tree).layers[0].states == ()
    tree.nodes.new("BlenderAnimatorEntry")
    state = tree.nodes.new("BlenderAnimatorState")
    state.clip.action = blender.data.actions.new("Idle")
    layer = compile_graph(tree).layers[0]
    assert (tree.version, tree.use_fake_user) == (2, True)
    assert (layer.entry, layer.states[0].name) == (state.uid, "Idle")


def test_renaming_breaks_nothing(built):
    built.states["Idle"].label = "Rest"
    built.states["Idle"].name = "Another node name"
    built.states["Move"].title = "Jump"
    built.tree.parameters["Speed"].name = "Pace"
    built.actions["Idle"].name = "Breathe"
    graph = built.graph()
    assert graph.layers[0].transitions == full_graph().layers[0].transitions
    assert [state.name for state in graph.layers[0].states[:2]] == ["Rest", "Jump 2"]
    assert graph.layers[0].states[0].motion.clip == "Breathe"
    assert (graph.parameters[0].id, graph.parameters[0].name) == ("speed", "Pace 2")


def test_deleting_a_state_takes_its_transitions_and_the_entry(built):
    built.tree.nodes.remove(built.states["Idle"])
    assert arrows(built.graph()) == [("Any", "Jump"), ("Move", "Stop"), ("Move", "Strafe"), ("Strafe", "Match")]
    assert built.graph().layers[0].entry == ""


def test_a_deleted_parameter_is_missed_by_name_and_mended_by_making_it_again(built):
    from blender_animator.nodes.edits import add_parameter

    condition = built.states["Idle"].transitions[0].conditions[0]
    built.tree.parameters.remove(0)
    assert (condition.parameter.find(), condition.parameter.name) == (None, "Speed")
    again = add_parameter(built.tree, "Float", "FLOAT")
    again.name = "Speed"
    assert built.graph().layers[0].transitions[0].conditions[0].parameter == again.uid


def test_conditions_offer_only_what_their_type_allows(built):
    condition = built.states["Idle"].transitions[0].conditions[0]

    def offered():
        before, accepted = condition.comparison, set()
        for comparison in Comparison:
            try:
                condition.comparison_choice = comparison.name
                accepted.add(condition.comparison)
            except TypeError:
                pass
            condition.comparison = before
        return accepted

    assert offered() == {"GREATER", "LESS"}
    condition.parameter_choice = "weapon"
    assert offered() == {"EQUALS", "NOT_EQUAL", "GREATER", "LESS"}
    built.tree.parameters["Weapon"].kind = "BOOL"
    assert offered() == {"EQUALS", "NOT_EQUAL"}
    assert (condition.comparison, condition.value, condition.truth) == ("EQUALS", 1, "TRUE")


def test_a_locomotion_source_brings_its_type(built):
    built.tree.parameters["Pace"].source_choice = "is_moving"
    pace = built.graph().parameters[1]
    assert (pace.source, pace.kind) == ("is_moving", "bool")


def test_any_state_nodes_share_one_order_of_priority(built):
    from blender_animator.nodes.edits import connect, move_priority

    second = built.tree.nodes.new("BlenderAnimatorAnyState")
    move_priority(second, connect(second, built.states["Idle"]), -1)
    assert [target for source, target in arrows(built.graph()) if source == "Any"] == ["Idle", "Jump"]


def test_a_copied_graph_plays_alike_and_its_layers_become_its_own(built):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.edits import own_tree
    from blender_animator.nodes.tidy import tidy

    copy = built.tree.copy()
    assert compile_graph(copy, built.rig) == full_graph()
    tidy(copy)
    assert compile_graph(copy, built.rig) == full_graph()
    own_tree(copy, copy.layers[1]).nodes["Wave"].speed = 3
    assert compile_graph(copy).layers[1].states[0].speed == 3
    assert built.graph() == full_graph()


def test_saving_reopening_and_appending_keep_everything(built, blender, tmp_path):
    from blender_animator.nodes.compile import compile_graph

    built.rig.blender_animator.graph = None
    path = str(tmp_path / "graph.blend")
    blender.ops.wm.save_as_mainfile(filepath=path)
    blender.ops.wm.open_mainfile(filepath=path)
    assert compile_graph(blender.data.node_groups["Hero"]) == full_graph()
    assert blender.data.node_groups["Hero"].version == 2
    for link in (False, True):
        blender.ops.wm.read_homefile(use_empty=True)
        with blender.data.libraries.load(path, link=link) as (_, wanted):
            wanted.node_groups = ["Hero"]
        assert compile_graph(wanted.node_groups[0]) == full_graph()


def test_duplicates_lead_to_each_other_and_to_the_states_left_behind(built, editor):
    editor.select(built.states["Idle"], built.states["Move"])
    editor.ops.node.duplicate()
    graph = built.graph()
    assert arrows(graph) == [*arrows(full_graph()), ("Idle 2", "Move 2"), ("Move 2", "Stop"), ("Move 2", "Strafe")]
    assert ids_are_unique(graph)
    assert graph.layers[0].entry == "idle"


def test_pasting_into_another_graph_brings_parameters_and_drops_loose_ends(built, editor):
    from blender_animator.nodes.compile import compile_graph
    from blender_animator.nodes.edits import add_parameter, new_tree

    editor.select(*(built.states[name] for name in ("Idle", "Move", "Strafe")), built.tree.nodes["Entry"])
    built.tree.parameters["Weapon"].name = "Tool"
    editor.ops.node.clipboard_copy()
    other = new_tree("Other")
    speed = add_parameter(other, "Speed", "FLOAT").uid
    add_parameter(other, "Armed", "FLOAT")
    editor.show(other)
    editor.ops.node.clipboard_paste()

    graph = compile_graph(other)
    assert arrows(graph) == [("Idle", "Move"), ("Move", "Strafe")]
    assert graph.layers[0].entry == "idle"
    parameters = {it.id: (it.name, it.kind, it.default) for it in graph.parameters}
    go, aim = graph.layers[0].transitions
    assert go.conditions[0].parameter == speed
    assert [parameters[it.parameter] for it in aim.conditions] == [("Armed 2", "bool", 1), ("Tool", "int", 3)]
    states = {state.name: state for state in graph.layers[0].states}
    assert parameters[states["Move"].speed_parameter] == ("Pace", "float", 1)
    assert states["Move"].motion == replace(full_graph().layers[0].states[1].motion, parameters=(speed,))

    editor.ops.node.clipboard_paste()
    again = compile_graph(other)
    assert arrows(again)[2:] == [("Idle 2", "Move 2"), ("Move 2", "Strafe 2")]
    assert (again.parameters, again.layers[0].entry) == (graph.parameters, "idle")


def test_pasting_into_another_layer_gives_new_ids(built, editor):
    editor.select(built.states["Idle"], built.states["Move"])
    editor.ops.node.clipboard_copy()
    editor.ops.blender_animator.show_layer(index=1)
    editor.ops.node.clipboard_paste()
    graph = built.graph()
    assert arrows(graph, 1) == [("Wave", "Wave"), ("Idle", "Move")]
    assert ids_are_unique(graph)
    assert graph.parameters == full_graph().parameters


def test_renaming_a_state_to_the_start_of_its_long_name(built):
    state = built.states["Idle"]
    state.title = "Rest" + "가" * 40
    assert built.graph().layers[0].states[0].name == "Rest" + "가" * 40
    state.label = "Rest"  # as F2 does
    assert built.graph().layers[0].states[0].name == "Rest"
