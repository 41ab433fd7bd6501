"""A small game that plays an export, with no Blender. MIT licence.

    pip install . moderngl glfw pillow
    python examples/game.py out/Models/Sample

W A S D move, Shift runs, Space jumps, F attacks, Esc quits. Whoever is hit runs away.
The graph needs a Float called Speed. The Bools Jump and Attack are used where it has them.
"""

import argparse
import re
import sys
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image
from renderer import Renderer, box

from blender_animator.formats import load_character
from blender_animator.runtime import Animator

SIZE = (1280, 720)
PLAYER = 0  # one animator steps everybody; the player is its first instance
WALK, RUN = 1.4, 4.0  # metres a second
YARD = 12.0  # from the middle to the edge, in metres
SHIELD = box(centre=(0.07, 0, 0), size=(0.03, 0.5, 0.36))  # in the space of the hand's bone
LEFT_HAND = re.compile(r"(left_?hand|hand[._]l)$", re.IGNORECASE)


class Game:
    def __init__(self, model: Path, count: int = 60) -> None:
        self.character = load_character(model)
        self.animator = animator = Animator(self.character, count)
        self.hand = next(filter(LEFT_HAND.search, self.character.skeleton.names), None)
        random = np.random.default_rng(1)
        animator.positions[:, :2] = random.uniform(-YARD, YARD, (count, 2))
        animator.positions[:2] = (0, 0, 0), (-3.4, 0, 0)  # the player, and someone who stands still
        animator.headings[1:] = random.uniform(-np.pi, np.pi, count - 1)
        animator.set("Speed", random.choice([0, WALK, WALK], count - 2), range(2, count))
        animator.play(progress=random.random(count))

        @animator.on("Player::Hit")  # an event in the Attack clip
        def scare(attacker: int) -> None:
            away = animator.positions - animator.positions[attacker]
            distance = np.linalg.norm(away, axis=1)
            hit = np.flatnonzero((distance > 0) & (distance < 2))
            animator.headings[hit] = heading_of(away[hit, 0], away[hit, 1])
            animator.set("Speed", RUN, hit)
            print(f"Hit {len(hit)} at {animator.time:.2f} s")

    def update(self, keys: set[str], dt: float) -> None:
        animator = self.animator
        x, y = ("D" in keys) - ("A" in keys), ("W" in keys) - ("S" in keys)
        if x or y:
            turn = (heading_of(x, y) - animator.headings[PLAYER] + np.pi) % (2 * np.pi) - np.pi
            animator.headings[PLAYER] += np.clip(turn, -12 * dt, 12 * dt)
        animator.set("Speed", (RUN if "LEFT_SHIFT" in keys else WALK) if x or y else 0, PLAYER)
        for parameter, key in (("Jump", "SPACE"), ("Attack", "F")):
            if parameter in animator.parameters:
                animator.set(parameter, key in keys, PLAYER)
        animator.step(dt)

        # These clips play on the spot, so the game does the moving.
        forward = np.column_stack([np.sin(animator.headings), -np.cos(animator.headings)])
        speed = animator.get("Speed") * (animator.state() != "Attack")
        moved = animator.positions[:, :2] + forward * speed[:, None] * dt
        animator.positions[:, :2] = (moved + YARD) % (2 * YARD) - YARD

    def draw(self, renderer: Renderer) -> None:
        animator = self.animator
        renderer.begin(look_at=animator.positions[PLAYER])
        renderer.draw_characters(animator.positions, animator.headings, animator.classic_records())
        if self.hand:
            renderer.draw_box(animator.bone_transform(self.hand, PLAYER) @ SHIELD, colour=(1.0, 0.85, 0.3))
        renderer.draw_box(box(centre=(0, 0, -0.5), size=(2 * YARD, 2 * YARD, 1)), colour=(0.42, 0.52, 0.42))


def heading_of(x: np.ndarray | int, y: np.ndarray | int) -> np.ndarray:
    return np.arctan2(x, -y)  # at heading 0 a character faces -Y


def play(model: Path) -> None:
    import glfw

    game = Game(model)
    if not glfw.init():
        sys.exit("There is no screen to open a window on. Try --picture.")
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    window = glfw.create_window(*SIZE, "W A S D, Shift, Space, F", None, None)
    glfw.make_context_current(window)
    glfw.swap_interval(1)
    context = moderngl.create_context()
    renderer = Renderer(context, model, game.character.materials)
    codes = {name: getattr(glfw, f"KEY_{name}") for name in ("W", "A", "S", "D", "F", "SPACE", "LEFT_SHIFT")}
    while not glfw.window_should_close(window) and not glfw.get_key(window, glfw.KEY_ESCAPE):
        dt = min(glfw.get_time(), 0.1)
        glfw.set_time(0)
        game.update({name for name, code in codes.items() if glfw.get_key(window, code)}, dt)
        context.viewport = (0, 0, *glfw.get_framebuffer_size(window))
        game.draw(renderer)
        glfw.swap_buffers(window)
        glfw.poll_events()
    glfw.terminate()


def take_picture(model: Path, picture: Path) -> None:
    """With no window: walk up to someone, attack, and save the last frame."""
    game = Game(model)
    for keys, frames in (({"A"}, 90), ({"F"}, 36)):
        for _ in range(frames):
            game.update(keys, 1 / 60)
    context = moderngl.create_standalone_context(require=330, **({"backend": "egl"} if sys.platform == "linux" else {}))
    target = context.simple_framebuffer(SIZE)
    target.use()
    game.draw(Renderer(context, model, game.character.materials))
    Image.frombytes("RGB", SIZE, target.read(), "raw", "RGB", 0, -1).save(picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="an export's folder, such as out/Models/Sample")
    parser.add_argument("--picture", type=Path, help="play a few moves with no window, and save a picture")
    arguments = parser.parse_args()
    if arguments.picture:
        take_picture(arguments.model, arguments.picture)
    else:
        play(arguments.model)
