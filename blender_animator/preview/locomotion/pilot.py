"""The keys and the view of a user who drives a character."""

import math

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from ...model.arrays import Floats
from ...runtime.locomotion.movement.controller import Controller

# To the right and away, as the view sees it.
_MOVES = {"W": (0, 1), "A": (-1, 0), "S": (0, -1), "D": (1, 0)}
_MOVES |= {"UP_ARROW": (0, 1), "LEFT_ARROW": (-1, 0), "DOWN_ARROW": (0, -1), "RIGHT_ARROW": (1, 0)}
KEYS = {*_MOVES, "Q", "C", "F", "SPACE"}

_FOLLOW_SECONDS = 0.2
_TURN = 0.006  # radians a pixel
_DISTANCES = (2.0, 4.5)  # in heights of the character; a view nearer or further than this is moved


class Pilot:
    """Finds its area anew each time, since the user may close it."""

    def __init__(self, area: bpy.types.Area, unit: float = 1.0) -> None:
        self._unit = unit  # the metres in one Blender unit
        self._area = area.as_pointer()
        self.held: set[str] = set()
        self.sprint = self.crouch = self.strafe = False
        self._taps: list[str] = []  # since the last step

    def area(self) -> bpy.types.Area | None:
        areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
        return next((area for area in areas if area.as_pointer() == self._area and area.type == "VIEW_3D"), None)

    def press(self, key: str) -> None:
        if key not in self.held:
            self._taps.append(key)
            self.crouch ^= key == "C"
            self.strafe ^= key == "F"
        self.held.add(key)

    def let_go(self) -> None:
        """For when the releases will go elsewhere."""
        self.held.clear()
        self.sprint = False

    def steer(self, controller: Controller, instance: int) -> None:
        taps, self._taps = self._taps, []
        view = self._view()
        x, y = (view.view_rotation @ Vector((1, 0, 0)))[:2] if view else (1, 0)
        axes = np.array([[x, y], [-y, x]]) / max(math.hypot(x, y), 1e-9)
        move = np.sign(sum((np.array(_MOVES.get(key, (0, 0))) for key in {*self.held, *taps}), np.zeros(2)))
        inputs = {"sprint": self.sprint, "crouch": self.crouch, "jump": "SPACE" in taps}
        controller.set_input(instance, move=move @ axes, face=axes[1] * self.strafe, **inputs)
        if taps.count("Q") % 2:
            controller.toggle_walk(instance)

    def frame(self, metres: float) -> None:
        height = metres / self._unit
        if view := self._view():
            if view.view_perspective == "CAMERA":
                view.view_perspective = "PERSP"
            view.view_distance = min(max(view.view_distance, _DISTANCES[0] * height), _DISTANCES[1] * height)

    def follow(self, point: Floats, seconds: float) -> None:
        if (view := self._view()) and view.view_perspective != "CAMERA":
            view.view_location = view.view_location.lerp(
                (point / self._unit).tolist(), 1 - math.exp(-seconds / _FOLLOW_SECONDS)
            )

    def orbit(self, right: float, up: float) -> None:
        """Turn the view by a drag in pixels. Blender's own orbit would keep key releases from us."""
        if view := self._view():
            turned = Quaternion((0, 0, 1), -_TURN * right) @ view.view_rotation
            tilted = turned @ Quaternion((1, 0, 0), _TURN * up)
            view.view_rotation = tilted if (tilted @ Vector((0, 1, 0))).z > 0 else turned

    def _view(self) -> bpy.types.RegionView3D | None:
        area = self.area()
        return area.spaces.active.region_3d if area else None  # type: ignore[attr-defined]
