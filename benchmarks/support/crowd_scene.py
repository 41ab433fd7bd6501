"""The crowd that the preview's benchmarks draw: a square of characters, every one in a cross-fade."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from blender_animator.formats import load_character
from blender_animator.formats.png import encode_png
from blender_animator.model.arrays import Floats
from blender_animator.model.character import Character
from blender_animator.model.graph import Blending, ClipMotion, Graph, Layer, State, Transition
from blender_animator.model.mesh import Image, Material
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.offline.clips.root_motion import in_place
from blender_animator.offline.mesh.weld import box_of
from blender_animator.render.camera import Camera, camera_around
from blender_animator.render.crowd import Crowd
from blender_animator.render.device import Device
from blender_animator.runtime import Animator

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
KACHUJIN = DATA / "engine/Jihoon-Jung/Resources/Models/Kachujin"
SIZE = (1920, 1080)
SPACING = 1.5
DT = 1 / 60


class FramedDevice(Device, Protocol):
    name: str

    def frame(self, size: tuple[int, int], draw: Callable[[], object]) -> object:
        """Clear a target, draw, and wait until the GPU has finished."""

    def picture(self, size: tuple[int, int], draw: Callable[[], object]) -> Floats:
        """Linear (height, width, 4), top row first."""


def cross_fading_character(folder: Path, blending: Blending = Blending.MATRIX) -> Character:
    """Each clip fades into the next, and the next fade starts as that one ends."""
    character = load_character(folder)
    clips = tuple(in_place(character.skeleton, clip) for clip in character.clips)
    states = tuple(State(clip.name, clip.name, ClipMotion(clip.name)) for clip in clips)
    pairs = zip(states, (*states[1:], states[0]), strict=True)
    fades = tuple(Transition(f"after {a.id}", a.id, b.id, exit_time=0.0, duration=0.7) for a, b in pairs)
    graph = Graph((Layer("base", "Base", states, fades, states[0].id),), blending=blending)
    return replace(character, clips=clips, graph=graph, materials=tuple(map(_with_maps, character.materials)))


def _with_maps(material: Material) -> Material:
    """Stand-ins for missing images, so that shading costs what it would with them."""
    rng = np.random.default_rng(0)
    patches = rng.integers(40, 255, (16, 16, 4), np.uint8).repeat(64, axis=0).repeat(64, axis=1)
    bumps = rng.integers(108, 148, (256, 256, 4), np.uint8).repeat(4, axis=0).repeat(4, axis=1)
    patches[..., 3] = bumps[..., 2:] = 255
    maps = {"diffuse_map": patches, "specular_map": patches[::-1], "normal_map": bumps}
    missing = {slot: pixels for slot, pixels in maps.items() if not getattr(getattr(material, slot), "data", None)}
    return replace(material, **{slot: Image(f"{slot}.png", encode_png(pixels)) for slot, pixels in missing.items()})


def standing_crowd(character: Character, count: int) -> Animator:
    """Spread over the graph, so that fades end, and the next begin, in every frame."""
    animator, side, rng = (
        Animator(build_asset(character, AUTOMATIC), count),
        math.ceil(math.sqrt(count)),
        np.random.default_rng(1),
    )
    animator.positions[:, :2] = SPACING * np.column_stack(np.divmod(np.arange(count), side))
    animator.speeds = rng.random(count)
    animator.step(4.0)
    animator.speeds = rng.uniform(0.9, 1.1, count)
    return animator


def crowd_of(animator: Animator) -> Crowd:
    return Crowd(animator.stepper.clips, animator.stepper.samples(), animator.positions, animator.headings)


def camera_over(character: Character, animator: Animator, nearest: float = 220) -> Camera:
    """From above one corner with everyone in view, lowered until the nearest is `nearest` pixels tall."""
    top = box_of(character.meshes, character.skeleton)[1, 2]
    points = np.vstack([animator.positions, animator.positions + np.array([0, 0, top])])
    for rise in np.linspace(1, 0.1, 91):
        camera = camera_around(points, np.array([-1.0, -1.0, rise]), 0.65, SIZE)
        if pixels_tall(character, animator, camera)[0].max() >= nearest:
            break
    return camera


def pixels_tall(character: Character, animator: Animator, camera: Camera) -> tuple[np.ndarray, bool]:
    """Each instance's rest height on screen, and whether all have both feet and head in the picture."""
    ends = []
    for height in box_of(character.meshes, character.skeleton)[:, 2]:
        clip = np.column_stack([animator.positions + np.array([0, 0, height]), np.ones(animator.count)])
        clip = clip @ camera.world_to_clip.T
        ends.append(clip[:, :3] / clip[:, 3:])
    return (ends[1] - ends[0])[:, 1] * SIZE[1] / 2, bool(np.abs(ends).max() <= 1)
