"""Finds things in the Animator editor by where Blender really draws them."""

import bpy
import numpy as np

from blender_animator.editor.canvas import Canvas
from blender_animator.editor.opening import Framings
from blender_animator.nodes.compile import compile_graph

TREE = "BlenderAnimatorTree"


class Hands:
    def __init__(self, ui, kind=TREE):
        self.ui, self.kind = ui, kind

    @property
    def area(self):
        return self.ui.area(self.kind)

    @property
    def tree(self):
        return self.area.spaces.active.edit_tree

    def graph(self):
        return compile_graph(self.tree)

    def arrows(self):
        layer = self.graph().layers[0]
        names = {"*": "Any State"} | {state.id: state.name for state in layer.states}
        return [(names[it.source], names[it.target]) for it in layer.transitions]

    def node(self, name):
        return next(node for node in self.tree.nodes if (node.label or node.bl_label) == name)

    def on_node(self, name, across, down):
        """A share of the node's width from its left, and a distance in canvas units below its top."""
        node = self.node(name)
        x, y = node.location.x + across * node.width, node.location.y - down
        while node := node.parent:
            x, y = x + node.location.x, y + node.location.y
        return np.array(self.ui.node_point(self.area, x, y))

    def header(self, name):
        return self.on_node(name, 0.5, 10)

    def socket(self, name):
        return self.on_node(name, 1, 35)

    def in_window(self, pixel):
        region = self.ui.region(self.area)
        return np.add(pixel, (region.x, region.y))

    def head(self, source, target):
        canvas = Canvas(self.area)
        place = [(it.source, it.target) for it in canvas.arrows].index((self.node(source), self.node(target)))
        return self.in_window(canvas.to_pixels(canvas.routes.heads[place]))

    def framed(self):
        """Wait until the view has stopped moving. On a busy machine no fixed time is enough."""
        yield from self.ui.wait_until(lambda: not Framings.current().pending, "the view")
        yield from self.ui.settle()

    def connect(self, source, target):
        yield from self.ui.drag(self.socket(source), self.header(target), steps=2)

    def find(self, wanted, across=0.5, start=0):
        """Move down the sidebar until the mouse is over the property or the operator called `wanted`."""
        side = self.ui.region(self.area, "UI")
        for y in range(side.y + side.height - 36 - start, side.y, -17):
            yield from self.ui.move(side.x + across * side.width, y)
            if wanted == self._under_mouse():
                return self.ui.mouse
        raise AssertionError(f"the sidebar shows no {wanted}")

    def press(self, wanted, across=0.5, start=0):
        yield from self.find(wanted, across, start)
        yield from self.ui.key("LEFTMOUSE")

    def fill(self, text):
        """Type over the field under the mouse."""
        yield from self.ui.key("RET")
        yield from self.ui.type(text)
        yield from self.ui.key("RET")

    def _under_mouse(self):
        with self.ui.context(self.area, "UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                return bpy.context.window_manager.clipboard.partition("(")[0].rpartition(".")[2]
            return bpy.context.property and bpy.context.property[1].rpartition(".")[2]
