"""Runs the MinGW build's programs on Direct3D 11 under Wine, and writes jobs for cpp/tests/d3d11_probe.cpp."""

import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from devtools import wine
from examples.engine_files import read_meshes
from tests.support.cpp import SWAP, built

PIXELS = 128
ZOOM = 2.6  # of the sample's camera: at this distance its picture is 2 m tall
TO_ENGINE = np.array([[100, 0, 0, 0], [0, 0, 100, 0], [0, 100, 0, 0], [0, 0, 0, 1]])


@cache
def workplace():
    """An empty folder that Wine sees, but for the two programs."""
    if not (os.environ.get("CI") or wine.SYSTEM.exists()):
        pytest.skip("needs Wine: python -m devtools.wine setup")
    build, folder = built("mingw", "animator-d3d11", "d3d11-probe"), wine.COPY / "out" / "d3d11"
    wine.install()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for program in ("animator-d3d11.exe", "d3d11-probe.exe"):
        shutil.copy(build / program, folder)
    return folder


def under_wine(*command):
    words = (word.relative_to(wine.COPY) if isinstance(word, Path) else word for word in command)
    assert wine.call(*words, timeout=600) == 0


@dataclass
class Job:
    folder: Path

    @classmethod
    def named(cls, name):
        (workplace() / name).mkdir()
        return cls(workplace() / name)

    def write(self, *words):
        text = " ".join(f'"{word}"' if isinstance(word, str) else repr(word) for word in words[1:])
        (self.folder / "job.txt").write_text(f"{words[0]} {text}", encoding="utf-8")

    def character(self, file, corners, cast, eye, target, to_light=(0, 0, 0), height=PIXELS, seconds=0):
        """`cast` has each instance's state, progress, Speed, x, y, z and heading. The camera is in Direct3D's space."""
        rows = [word for *start, x, y, z, heading in cast for word in (*start, x, z, y, -heading)]
        file = file.relative_to(self.folder).as_posix()
        self.write("character", corners, file, *eye, *target, height, *to_light, seconds, len(cast), *rows)

    def classic(self, model, image, animator, view_projection, diffuse=None):
        """Draws the first mesh with no sun. Returns its indices."""
        _, vertices, indices = next(read_meshes(model / f"{model.name}.mesh"))
        worlds = TO_ENGINE @ worlds_of(animator) @ np.linalg.inv(TO_ENGINE)
        buffers = {"mesh": vertices, "indices": indices, "worlds": worlds.swapaxes(1, 2).astype("<f4").tobytes()}
        buffers["b0"] = np.append(view_projection, np.zeros(4)).astype("<f4").tobytes()
        buffers["b1"] = animator.classic_records().tobytes().ljust(500 * 80, b"\0")
        if diffuse:
            buffers["b13"] = np.array(diffuse, "<f4").tobytes()
        for name, data in buffers.items():
            (self.folder / name).write_bytes(data)
        files = model / "skinning.hlsl", model / f"{model.name}.dds", image
        count = len(indices) // 4
        names = (Path(os.path.relpath(file, self.folder)).as_posix() for file in files)
        self.write("classic", count * animator.count, *names, count, animator.count)
        return np.frombuffer(indices, "<u4")

    def vertices(self):
        """Each corner's clip position, then its position, normal and tangent in Blender's axes, and its UV."""
        corners = np.fromfile(self.folder / "vertices.bin", "<f4").reshape(-1, 15).astype(float)
        screen, *vectors, uvs = np.split(corners, [4, 7, 10, 13], axis=1)
        return screen, *(vector[:, SWAP[:3]] for vector in vectors), uvs

    def pixel(self, x, y):
        """RGBA from 0 to 1, at a place from -1 to 1 with y up."""
        pixels = np.fromfile(self.folder / "pixels.bin", "u1").reshape(PIXELS, PIXELS, 4)
        return pixels[int((1 - y) * PIXELS / 2), int((1 + x) * PIXELS / 2), [2, 1, 0, 3]] / 255


def worlds_of(animator):
    cos, sin = np.cos(animator.headings), np.sin(animator.headings)
    worlds = np.tile(np.eye(4), (animator.count, 1, 1))
    worlds[:, :2, :2], worlds[:, :3, 3] = np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0), animator.positions
    return worlds
