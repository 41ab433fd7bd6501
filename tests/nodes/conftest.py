from types import SimpleNamespace

import pytest

from tests.support.trees import add_rig, full_graph


@pytest.fixture
def built(blender):
    """A rig whose graph uses every feature."""
    from blender_animator.nodes.build import build_tree
    from blender_animator.nodes.compile import compile_graph

    rig, actions = add_rig(blender)
    tree = rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    states = {node.label: node for node in tree.nodes if node.label}
    return SimpleNamespace(rig=rig, actions=actions, tree=tree, states=states, graph=lambda: compile_graph(tree, rig))


@pytest.fixture
def editor(blender, built):
    """Runs the test as if the mouse were over an Animator editor that shows the built graph."""
    area = max(blender.context.screen.areas, key=lambda area: area.width * area.height)
    area.type = "NODE_EDITOR"
    space = area.spaces.active
    space.tree_type = "BlenderAnimatorTree"

    def show(tree):
        space.node_tree = tree

    def select(*nodes):
        for node in space.edit_tree.nodes:
            node.select = node in nodes
        space.edit_tree.nodes.active = nodes[0] if nodes else None

    show(built.tree)
    with blender.context.temp_override(area=area, region=next(it for it in area.regions if it.type == "WINDOW")):
        yield SimpleNamespace(ops=blender.ops, space=space, show=show, select=select)
