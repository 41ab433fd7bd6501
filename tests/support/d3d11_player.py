"""Plays the Direct3D 11 sample as a user does: at the keyboard, looking at its window, and exporting while it runs.

A program for Windows Python: d3d11_player.py FOLDER. The folder has the sample and characters.pickle, and gains
seen.json and screenshots.
"""

import ctypes
import json
import pickle
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.errors import Report

SHIFT, ESCAPE, SPACE = 0x10, 0x1B, 0x20
WINDOW = (0, 0, 480, 300)


class Player:
    def __init__(self, folder):
        self.user32, self.folder, self.seen = ctypes.windll.user32, folder, {}
        self.characters = pickle.loads((folder / "characters.pickle").read_bytes())
        self.program, self.log = folder / "animator-d3d11.exe", folder / "log.txt"
        self.file = folder / "내 게임/Models/Hero/Hero.character"
        self.export("plain")
        with self.log.open("wb") as log:
            self.game = subprocess.Popen([self.program, self.file, "--crowd", "12"], stdout=log, stderr=log)
        self.window = self.wait(lambda: self.user32.FindWindowW("BlenderAnimatorSample", None))
        self.user32.MoveWindow(self.window, *WINDOW, True)
        self.user32.SetForegroundWindow(self.window)
        self.wait(self.title)

    def export(self, name):
        write_export(self.characters[name], self.file.parents[2], ExportOptions(runtime_only=True), Report())

    def said(self):
        return self.log.read_text(encoding="utf-8")

    def title(self):
        text = ctypes.create_unicode_buffer(300)
        self.user32.GetWindowTextW(self.window, text, len(text))
        return text.value

    def where(self):
        return [float(word) for word in re.search(r" at (\S+) (\S+) ([^,]+)", self.title()).groups()]

    def wait(self, condition):
        deadline = time.monotonic() + 90
        while not (result := condition()):
            if time.monotonic() > deadline or self.game.poll() is not None:
                raise TimeoutError(f"It said:\n{self.said()}\nSeen so far: {self.seen}")
            time.sleep(0.03)
        return result

    def says(self, words, action):
        """Returns all that it says from the action on."""
        start = len(self.said())
        action()
        self.wait(lambda: words in self.said()[start:])
        return self.said()[start:]

    @contextmanager
    def holding(self, *keys):
        codes = [ord(key) if isinstance(key, str) else key for key in keys]
        for code in codes:
            self.user32.keybd_event(code, 0, 0, 0)
        yield
        for code in codes:
            self.user32.keybd_event(code, 0, 2, 0)

    def tap(self, key):
        with self.holding(key):
            pass

    def walk(self, name, keys, arrived):
        path = self.seen[name] = []

        def look():
            if (here := self.where()) not in path[-1:]:
                path.append(here)
            return arrived(*here)

        with self.holding(*keys):
            self.wait(look)

    def reload(self, name):
        before = self.title()
        said = self.says("Reloaded.", lambda: self.export(name))
        self.frames()
        self.seen[name] = {"before": before, "after": self.title(), "said": said}
        ImageGrab.grab(WINDOW).save(self.folder / f"{name}.png")

    def frames(self):
        """Each message waits for the next frame."""
        for _ in range(6):
            self.user32.SendMessageW(self.window, 0, 0, 0)
            time.sleep(0.05)

    def stands(self):
        def still():
            before = self.title()
            self.frames()
            return before == self.title()

        self.wait(still)

    def run(self, name, *arguments):
        ended = subprocess.run([self.program, *arguments], capture_output=True, encoding="utf-8", timeout=200)
        self.seen[name] = [ended.returncode, ended.stdout + ended.stderr]


def with_the_graph(player):
    seen = player.seen
    seen["attack"] = player.says("enter Idle", lambda: player.tap("F"))
    seen["jump"] = player.says("enter Idle", lambda: player.tap(SPACE))
    seen["running"] = player.says("enter Idle", lambda: player.walk("over", ["D", SHIFT], lambda x, y, z: x > 8.6))
    seen["walking"] = player.says("enter Idle", lambda: player.walk("back", "A", lambda x, y, z: x < 5.2))
    player.reload("plain again")
    player.tap("K")
    player.wait(lambda: "%" in player.title())
    player.reload("repainted")
    player.reload("edited")
    whole = player.file.read_bytes()
    seen["cut off"] = player.says("Not reloaded", lambda: player.file.write_bytes(whole[:1000]))
    seen["still"] = player.says("enter Idle", lambda: player.tap("F"))
    player.says("Reloaded.", lambda: player.file.write_bytes(whole))


def with_locomotion(player):
    seen = player.seen
    player.reload("driven")
    seen["footsteps"] = player.says("Footstep", lambda: player.walk("driven down", "A", lambda x, y, z: x < 1))
    player.walk("driven up", "D", lambda x, y, z: x > 4.2)
    player.stands()
    player.reload("driven again")
    player.walk("driven jump", [SPACE], lambda x, y, z: y > 1.2)
    player.walk("driven over", ["D", SHIFT], lambda x, y, z: x > 8.6)
    player.stands()
    seen["graph alone"] = player.says("enter", lambda: player.tap("L"))
    seen["next state"] = player.says("enter", lambda: player.tap("N"))


def main(folder):
    player = Player(folder)
    try:
        with_the_graph(player)
        with_locomotion(player)
        for name in ("figure", "bones", "statue"):
            player.reload(name)
        player.tap(ESCAPE)
        player.seen["exit"] = player.game.wait(60)
    finally:
        player.game.kill()
    player.export("plain")
    player.run("picture", player.file.parent, "--picture", folder / "picture.png", "--hand", "Head")
    player.export("driven")
    player.run("alone", player.file, "--picture", folder / "alone.png", "--crowd", "0")
    player.run("missing", folder / "없음.character")
    player.run("usage", player.file, "--crowd")
    (folder / "seen.json").write_text(json.dumps(player.seen), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
