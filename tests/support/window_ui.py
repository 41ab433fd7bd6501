"""A user's hands and eyes, for scenarios. Call the generators with `yield from`; a bare `yield` waits one redraw.

Points are window pixels from the bottom left, like Blender's `region.x` and `region.y`.
"""

import time

import bpy
import numpy as np

from .window_screen import read_xwd, write_png

EXTENSION = "bl_ext.user_default.blender_animator"
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_KEY_OF_CHARACTER = {" ": "SPACE", ".": "PERIOD", "-": "MINUS", **dict(zip("0123456789", _DIGITS, strict=True))}


class Ui:
    def __init__(self, folder, screenshots, screen_file):
        self.folder = folder
        self.mouse = (0, 0)
        self._screenshots = screenshots
        self._screen_file = screen_file

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    def area(self, kind="VIEW_3D"):
        """The largest area whose `type` or `ui_type` is `kind`."""
        areas = [area for area in self.window.screen.areas if kind in (area.type, area.ui_type)]
        assert areas, f"the window has no {kind} area"
        return max(areas, key=lambda area: area.width * area.height)

    def region(self, area, kind="WINDOW"):
        return next(region for region in area.regions if region.type == kind)

    def centre(self, rectangle):
        """The middle of an area or a region."""
        return rectangle.x + rectangle.width // 2, rectangle.y + rectangle.height // 2

    def node_point(self, area, x, y):
        """Where the point (x, y) of a node editor, in the units of `node.location`, is in the window."""
        region, scale = self.region(area), bpy.context.preferences.system.ui_scale
        inside = region.view2d.view_to_region(x * scale, y * scale, clip=False)
        return region.x + inside[0], region.y + inside[1]

    def context(self, area, region="WINDOW"):
        """`with ui.context(area):` calls operators as if the mouse were there."""
        return bpy.context.temp_override(window=self.window, area=area, region=self.region(area, region))

    def settle(self, redraws=3):
        for _ in range(redraws):
            yield

    def wait(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            yield

    def wait_until(self, condition, what="the condition", timeout=60):
        """Wait until `condition()` is true, and return its value."""
        end = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < end, f"waited {timeout} s for {what}"
            yield
        return value

    def event(self, kind, value, **details):
        """One raw event at the mouse. `details` are ctrl, shift, alt or unicode."""
        self.window.event_simulate(kind, value, x=self.mouse[0], y=self.mouse[1], **details)
        yield

    def move(self, x, y, **modifiers):
        self.mouse = (round(x), round(y))
        yield from self.event("MOUSEMOVE", "NOTHING", **modifiers)
        yield

    def key(self, key, **modifiers):
        """Press and release a key or a mouse button, such as `ui.key("Z", ctrl=True)`."""
        yield from self.event(key, "PRESS", **modifiers)
        yield from self.event(key, "RELEASE", **modifiers)
        yield from self.settle()

    def click(self, x, y, button="LEFTMOUSE", **modifiers):
        yield from self.move(x, y)
        yield from self.key(button, **modifiers)

    def drag(self, start, end, button="LEFTMOUSE", steps=5, **modifiers):
        yield from self.move(*start)
        yield from self.event(button, "PRESS", **modifiers)
        for point in np.linspace(start, end, steps + 1)[1:]:
            yield from self.move(*point, **modifiers)
        yield from self.event(button, "RELEASE", **modifiers)
        yield from self.settle()

    def type(self, text):
        """Type into the field that is being edited. Follow it with `ui.key("RET")`."""
        for character in text:
            is_letter = character.isascii() and character.isalpha()
            key = character.upper() if is_letter else _KEY_OF_CHARACTER.get(character, "A")
            yield from self.event(key, "PRESS", unicode=character)
            yield from self.event(key, "RELEASE")

    def search(self, area, label):
        """Run a menu entry through F3, as a user would."""
        yield from self.move(*self.centre(area))
        yield from self.key("F3")
        yield from self.type(label)
        yield from self.key("RET")

    def show_sidebar(self, area, tab="Animator"):
        """Open the area's sidebar at a tab, and return its region."""
        area.spaces.active.show_region_ui = True
        region = self.region(area, "UI")
        yield from self.wait_until(lambda: region.width > 1 and region.active_panel_category, "the sidebar")
        yield from self.wait(0.3)  # it slides in
        yield from self.settle()
        region.active_panel_category = tab
        region.tag_redraw()
        yield from self.settle()
        return region

    def screenshot(self, name=None, within=None):
        """Redraw, then `grab`."""
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield from self.settle()
        return self.grab(name, within)

    def grab(self, name=None, within=None):
        """The screen, or one area or region, as (height, width, 3) uint8, top row first. Saves NAME.png if named."""
        pixels = read_xwd(self._screen_file)
        if within is not None:
            bottom = len(pixels) - within.y
            pixels = pixels[bottom - within.height : bottom, within.x : within.x + within.width]
        if name:
            write_png(self._screenshots / f"{name}.png", pixels)
        return pixels
