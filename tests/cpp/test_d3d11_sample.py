"""The Direct3D 11 sample in a real window under Wine. tests/support/d3d11_player.py plays it once, for all of these."""

import io
import json
import pickle
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from blender_animator.model.curves import Curve
from blender_animator.model.errors import Report
from blender_animator.model.mesh import Image, Shape
from blender_animator.offline.locomotion.setup import with_locomotion
from blender_animator.sample.character import sample_character
from devtools import wine
from tests.support.d3d11 import under_wine, workplace
from tests.support.faces import VALUE, breather

MAGENTA, TUNIC, GOLD, BONES = (1, 0, 1), (0x2A, 0x8F, 0xA3), (0.95, 0.75, 0.25), (0.9, 0.4, 0.2)


def characters():
    sample = replace(sample_character(), name="Hero")
    (body,), (palette,) = sample.meshes, sample.materials
    everything = np.arange(len(body.positions))
    body = replace(body, shapes=(Shape("Grow", 0, 0.75, everything, body.positions * (6, 6, 0), 0 * body.normals),))
    plain = replace(sample, clips=sample.clips[:5], meshes=(body,), curves=(Curve("Grow", VALUE, 0.25),))
    paint = io.BytesIO()
    PIL.Image.new("RGB", (4, 4), "magenta").save(paint, "PNG")
    painted = replace(palette, diffuse_map=Image(palette.diffuse_map.name, paint.getvalue()))
    (layer,) = plain.graph.layers
    states = tuple(replace(state, name=state.name.replace("Jump", "Leap")) for state in reversed(layer.states))
    graph = replace(plain.graph, layers=(replace(layer, states=states),), parameters=plain.graph.parameters[::-1])
    takes = tuple(clip for clip in sample.clips if clip.name in ("Idle", "WalkForward", "RunForward"))
    driven = with_locomotion(replace(sample, clips=takes, graph=None), Report())
    return {
        "driven": driven,
        "driven again": replace(driven, frame_limit=400),
        "plain": plain,
        "plain again": replace(plain, frame_limit=400),
        "repainted": replace(plain, frame_limit=400, materials=(painted,)),  # only the image differs
        "edited": replace(plain, graph=graph),
        "figure": replace(breather(), name="Hero"),  # no graph, no image and no left hand
        "bones": replace(plain, meshes=(), materials=(), curves=()),
        "statue": replace(plain, clips=(), graph=None),
    }


@pytest.fixture(scope="module")
def seen():
    (workplace() / "characters.pickle").write_bytes(pickle.dumps(characters()))
    under_wine(*wine.PYTHON, "-m", "tests.support.d3d11_player", workplace())
    return json.loads((workplace() / "seen.json").read_text(encoding="utf-8"))


def pixels_of(colour, picture):
    """How many have this hue and saturation, in any light."""
    pixels = np.asarray(PIL.Image.open(workplace() / f"{picture}.png").convert("RGB"), float) + 1e-9
    cosines = pixels @ colour / np.linalg.norm(pixels, axis=-1) / np.linalg.norm(colour)
    return np.count_nonzero(cosines > np.cos(0.04))


def ground_at(x):
    stairs = 0.13 * np.clip(np.ceil((x - 1.5) / 0.36), 0, 7)
    return np.where(x < 5.26, stairs, np.interp(x, [5.26, 8.46], [0.91, 0]))


def test_keys_play_the_graph_and_its_events(seen):
    assert seen["attack"].splitlines() == ["enter Attack", "event Player::Hit", "enter Idle"]
    assert seen["jump"].splitlines() == ["enter Jump", "enter Idle"]
    assert "enter Run" in seen["running"] and "enter Run" not in seen["walking"]
    assert seen["walking"].count("event Player::Footstep") >= 3
    assert seen["exit"] == 0


@pytest.mark.parametrize("way", ["over", "back"])
def test_the_player_follows_the_stairs_and_the_ramp(seen, way):
    x, y, _ = np.array(seen[way]).T
    assert np.abs(y - ground_at(x)).max() < (0.15 if way == "over" else 0.02)
    assert y.max() == pytest.approx(0.91, abs=0.01)


def test_locomotion_takes_over_where_the_player_stands(seen):
    assert seen["driven"]["after"].startswith("Hero: Locomotion at ")
    assert seen["driven"]["after"].split(" at ")[1].split(",")[0] in seen["driven"]["before"]
    assert "event Character::Footstep" in seen["footsteps"]
    for way in ("driven down", "driven up"):
        x, y, _ = np.array(seen[way]).T
        assert np.abs(y - ground_at(x)).max() < 0.27, "its cylinder stands on the highest step that it touches"
    assert seen["driven up"][-1][1] == 0.91 and seen["driven over"][-1][1] < 0.1
    assert seen["driven again"]["after"] == seen["driven again"]["before"]
    assert "enter" not in seen["driven again"]["said"]
    assert "enter Locomotion" in seen["graph alone"] and "enter" in seen["next state"]


def test_it_carries_on_where_it_was_after_an_export(seen):
    for name in ("plain again", "repainted", "edited"):
        assert seen[name]["after"] == seen[name]["before"]
        assert "enter" not in seen[name]["said"]
    assert seen["edited"]["after"].endswith("Grow 100%") and " 0.91 " in seen["edited"]["after"]
    assert pixels_of(MAGENTA, "plain again") == 0 < 500 < pixels_of(MAGENTA, "repainted")
    assert pixels_of(TUNIC, "edited") > 1.5 * pixels_of(TUNIC, "plain again") > 200, "the held shape key shows"


def test_a_damaged_export_is_named_and_the_old_one_plays_on(seen):
    assert "내 게임" in seen["cut off"] and "cut off" in seen["cut off"]
    assert "event Player::Hit" in seen["still"]


def test_the_weapon_needs_a_hand(seen):
    assert "no left hand" in seen["figure"]["said"] and "hand" not in seen["edited"]["said"]
    assert pixels_of(GOLD, "figure") == 0 < 20 < pixels_of(GOLD, "bones")


@pytest.mark.parametrize(("name", "colour"), [("figure", (0.2, 0.4, 0.9)), ("bones", BONES), ("statue", TUNIC)])
def test_it_shows_any_character(seen, name, colour):
    assert pixels_of(colour, name) > 100


def test_the_command_line(seen):
    assert seen["picture"][0] == 0 and pixels_of(TUNIC, "picture") > 10_000
    assert seen["alone"][0] == 0 and 500 < pixels_of(TUNIC, "alone") < 5000
    assert seen["missing"][0] == 1 and "Can't read" in seen["missing"][1] and "없음.character" in seen["missing"][1]
    assert seen["usage"][0] == 2 and "--crowd COUNT" in seen["usage"][1]
