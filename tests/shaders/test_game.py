"""The exported shaders, run on the exported bytes with the runtime's records, against the viewport's own shader."""

import shutil
import subprocess

import numpy as np
import pytest

from blender_animator.formats import load_character
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from blender_animator.shaders.game import game_shaders
from tests.support import command
from tests.support.shared import unavailable

TOLERANCE = 1e-5  # metres
TO_ENGINE = np.array([[100, 0, 0, 0], [0, 0, 100, 0], [0, 100, 0, 0], [0, 0, 0, 1]])
VIEW_PROJECTION = np.arange(16).reshape(4, 4) ** 2 / 100  # any matrix that differs from its transpose


@pytest.fixture(autouse=True)
def _compilers():
    if not (shutil.which("glslangValidator") and shutil.which("spirv-cross")):
        unavailable("needs glslangValidator and spirv-cross on the PATH")


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("skinning.glsl", "-S vert"),
        ("skinning.glsl", "-l -S vert -DMAX_INSTANCES=800"),
        ("skinning.hlsl", "-D -V -S vert -e SkinVS"),
        ("skinning.hlsl", "-D -V -S frag -e LitPS"),
    ],
)
def test_compiles_without_a_warning(name, flags, tmp_path):
    (tmp_path / name).write_bytes(game_shaders()[name])
    ended = subprocess.run(["glslangValidator", *flags.split(), name], cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.replace(name, "").strip()) == (0, "")


def mid_stride(character):
    """Instances between frames: in a loop, blending into each other state, and at a held end."""
    animator = Animator(character, 6)
    animator.positions = np.random.default_rng(0).uniform(-2, 2, (6, 3))
    animator.headings = np.arange(6)
    animator.play("Walk", 0.3, [1, 2])
    animator.play("Attack", 0.4, 5)
    animator.play(progress=0.999, instances=0)
    animator.set("Speed", [0, 1.4, 4, 1.4, 0, 0])
    animator.set("Jump", True, 4)
    animator.step(0.071)
    return animator


def run_exported(language, model, animator, folder):
    cos, sin = np.cos(animator.headings), np.sin(animator.headings)
    worlds = np.tile(np.eye(4), (animator.count, 1, 1))
    worlds[:, :2, :2], worlds[:, :3, 3] = np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0), animator.positions
    worlds = (TO_ENGINE @ worlds @ np.linalg.inv(TO_ENGINE)).swapaxes(1, 2)
    np.savez(folder / "in.npz", records=animator.classic_records(), worlds=worlds, view_projection=VIEW_PROJECTION)
    command.python("-m", "tests.support.gl", language, model, folder / "in.npz", folder / "out.npy")
    return np.load(folder / "out.npy").astype(float)


def farthest(ours, theirs):
    """How far a point of one set can be from the other set: the viewport welds and reorders vertices."""
    distances = np.linalg.norm(ours[:, None] - theirs, axis=-1)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


@pytest.mark.parametrize("language", ["hlsl", "glsl"])
def test_gives_the_viewports_positions(language, demo_model, gpu_ready, tmp_path):
    from blender_animator.render.renderer import Crowd
    from tests.support.read_back import read_vertices

    character = build_asset(load_character(demo_model))  # exact, as the texture is
    animator = mid_stride(character)
    words = np.frombuffer(animator.classic_records().tobytes(), "<i4").reshape(-1, 20)
    assert (words[:, 12] >= 0).tolist() == [False, False, True, True, True, False], "three are blending"

    computed = run_exported(language, demo_model, animator, tmp_path)
    screen, position, uv, normal, tangent = np.split(computed, [4, 7, 9, 12], axis=-1)
    crowd = Crowd(animator.stepper.clips, animator.stepper.samples(), animator.positions, animator.headings)
    viewport = np.concatenate([values for _, values in read_vertices(character, crowd)], axis=1)
    worst = max(map(farthest, position[..., [0, 2, 1]] / 100, viewport))
    print(f"{language}: at most {worst:.1e} m from the viewport")
    assert worst < TOLERANCE

    np.testing.assert_allclose(screen, position @ VIEW_PROJECTION[:3] + VIEW_PROJECTION[3], atol=1e-3)
    (mesh,) = character.meshes
    np.testing.assert_allclose(uv[0], mesh.uvs * (1, -1) + (0, 1), atol=1e-6)
    skin = np.einsum("vk,vkij->vij", mesh.weights, animator.skin_matrices(3)[mesh.joints])[:, :3, :3]
    turn = np.array([[np.cos(3), -np.sin(3), 0], [np.sin(3), np.cos(3), 0], [0, 0, 1]])
    for ours, rest in ((normal, mesh.normals), (tangent, mesh.tangents)):
        np.testing.assert_allclose(ours[3][:, [0, 2, 1]], np.einsum("ij,vjk,vk->vi", turn, skin, rest), atol=1e-5)
