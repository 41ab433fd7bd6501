import numpy as np
from PIL import Image

from blender_animator.formats import load_character
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from tests.support import command
from tests.support.shared import ROOT

_WITHOUT_BLENDER = f"import runpy, sys; sys.modules['bpy'] = None; sys.path.insert(0, {str(ROOT / 'examples')!r})\n"

_PLAY = """
from pathlib import Path
from game import Game

game = Game(Path(sys.argv[1]))
for keys in ({"D"}, {"D", "LEFT_SHIFT"}, set(), {"SPACE"}):
    for _ in range(36):
        game.update(keys, 1 / 60)
    print(game.animator.state(0), round(game.animator.positions[0, 0]))
"""

_READ_WITH_PANDA3D = """
import sys, numpy as np
from panda3d.core import Filename, Texture

texture = Texture()
assert texture.read(Filename.from_os_specific(sys.argv[1]))
assert (texture.texture_type, texture.format) == (Texture.TT_2d_texture_array, Texture.F_rgba32)
shape = texture.z_size, texture.y_size, texture.x_size, 4
np.save(sys.argv[2], np.frombuffer(texture.get_ram_image_as("RGBA"), "f4").reshape(shape)[:, ::-1])
"""


def test_the_game_draws_a_crowd_and_hears_an_event(demo_model, tmp_path):
    script = _WITHOUT_BLENDER + "runpy.run_module('game', run_name='__main__')"
    said = command.python("-c", script, demo_model, "--picture", tmp_path / "game.png").stdout
    assert said.startswith("Hit ")
    assert int(said.split()[1]) >= 1

    red, green, blue = np.moveaxis(np.asarray(Image.open(tmp_path / "game.png"), float), 2, 0)
    gold = (np.abs(green - 0.85 * red) < 3) & (np.abs(blue - 0.3 * red) < 3) & (red > 60)
    ground_or_sky = ((np.abs(red - blue) < 2) & (green > red)) | (np.abs(red - 173) + np.abs(blue - 235) < 3)
    assert gold[200:560, 440:840].sum() > 100, "the shield is by the player"
    assert gold.sum() < 10000
    assert (~ground_or_sky[300:480, 620:660]).mean() > 0.4, "the player is in the middle"
    assert 0.02 < (~ground_or_sky).mean() < 0.4, "a crowd, and no exploded mesh"


def test_keys_move_the_player_through_the_graph(demo_model):
    said = command.python("-c", _WITHOUT_BLENDER + _PLAY, demo_model).stdout
    assert said.splitlines() == ["Walk 1", "Run 3", "Idle 3", "Jump 3"]


def test_another_engine_reads_the_transform_texture(demo_model, tmp_path):
    command.python("-c", _READ_WITH_PANDA3D, demo_model / f"{demo_model.name}.dds", tmp_path / "texels.npy")
    texels, character = np.load(tmp_path / "texels.npy"), load_character(demo_model)
    assert texels.shape[:3] == (
        len(character.clips),
        max(c.frames for c in character.clips),
        4 * len(character.skeleton),
    )

    layer, clip = next((place, clip) for place, clip in enumerate(character.clips) if clip.name == "Run")
    animator = Animator(build_asset(character))  # exact, as the texture is
    animator.play("Run", 5 / (clip.frames - 1))
    to_engine = np.array([[100, 0, 0, 0], [0, 0, 100, 0], [0, 100, 0, 0], [0, 0, 0, 1]])
    expected = (to_engine @ animator.skin_matrices(0) @ np.linalg.inv(to_engine)).swapaxes(1, 2)
    np.testing.assert_allclose(texels[layer, 5].reshape(-1, 4, 4), expected, atol=1e-3)
