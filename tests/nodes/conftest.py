from types import SimpleNamespace

import pytest

from tests.support.trees import add_rig, full_graph


@pytest.fixture
def built(blender):
    """A rig whose graph uses every feature."""
    from blender_animator.nodes._build import build_tree
    from blender_animator.nodes._compile import compile_graph

    rig, actions = add_rig(blender)
    tree = rig.blender_animator.graph = build_tree(full_graph(), actions, "Hero")
    states = {node.label: node for node in tree.nodes if node.label}
    return SimpleNamespace(rig=rig, actions=actions, tree=tree, states=states, graph=lambda: compile_graph(tree, rig))
