import struct
import zlib
from dataclasses import fields, is_dataclass, replace
from functools import cache

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.classic.materials import with_image_files
from blender_animator.formats.native.container import decode_container, encode_container
from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.model.asset import Asset
from blender_animator.model.graph import Blending, ClipMotion, DistanceMode, DistanceMotion, Event, MatchingMotion
from blender_animator.model.mesh import DetailLevel
from blender_animator.offline.asset import AUTOMATIC, build_asset
from blender_animator.offline.mesh.weld import with_vertices
from blender_animator.runtime import Animator, ClassicAnimator
from blender_animator.runtime.locomotion import Locomotion
from tests.support.graphs import graph, layer, link, state, story, tree
from tests.support.locomotion import FORWARD, bare, walker


@cache
def everything():
    """A character that uses every array of the file."""
    source = walker("Idle", "Walk", "WalkStop")
    states = [
        state(
            "Tree", tree("xy", ("Idle", 0, 0), ("Walk", 1, 0, (0.5, "A::b")), ("WalkStop", 0, 1)), speed_parameter="y"
        ),
        state("Match", MatchingMotion()),
        state(
            "Stop", DistanceMotion(ClipMotion("WalkStop", (Event(0.1, "A::c"),)), DistanceMode.TO_TARGET), loop=False
        ),
    ]
    links = [
        link("Tree", "Match", at=0.01, duration=0.1),
        link("Match", "Stop", "hit"),
        link("*", "Tree", ("x", "less", -1)),
    ]
    arm = layer([state("Wave", tree("x", ("Idle", 0, 0), ("Walk", 1, 0)))], name="Arm", additive=True, mask=("Hand.R",))
    drawn = graph(states, links, [arm], root_motion=True)
    drawn = replace(drawn, parameters=(*drawn.parameters[:-1], replace(drawn.parameters[-1], source="is_starting")))
    mesh = with_vertices(source.meshes[0], np.arange(6), np.arange(6).reshape(2, 3))
    return built(replace(source, graph=drawn, meshes=(mesh,), detail_levels=(DetailLevel((mesh,), 40),)))


def built(character):
    materials = with_image_files(character.materials, None, True, Report())
    return build_asset(replace(character, materials=tuple(materials)), AUTOMATIC)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "Hero.character"
    path.write_bytes(encode_runtime_file(everything()))
    return path


def assert_same(ours, theirs, where):
    if is_dataclass(ours):
        for field in fields(Asset if isinstance(ours, Asset) else ours):
            assert_same(getattr(ours, field.name), getattr(theirs, field.name), f"{where}.{field.name}")
    elif isinstance(ours, tuple):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other, where)
    else:
        assert np.array_equal(ours, theirs), where


def play(character):
    animator, locomotion = Animator(character, 2), Locomotion(character, 2)
    locomotion.controller.set_input(move=FORWARD)
    for step in range(4):
        for each in (animator, locomotion.animator):
            for name in each.parameters:
                each.set(name, int(step == 2), 1)
        animator.step(0.1)
        locomotion.step(0.1)
        locomotion.match()
    animator.classic_records()
    return animator.skin_matrices(), locomotion.animator.skin_matrices()


def test_the_file_holds_exactly_the_numbers_that_were_built_and_plays_the_same(path):
    report = Report()
    loaded = load_character(path, report)
    assert_same(everything().asset, loaded.asset, "asset")
    assert np.array_equal(play(loaded), play(everything()))
    assert (loaded.name, loaded.graph, loaded.detail_levels[0].below_pixels) == ("Sample", everything().graph, 40)
    assert np.allclose(loaded.meshes[0].positions, everything().meshes[0].positions, atol=1e-6)
    assert len(report.warnings) == 1 and "weren't found" in report.warnings[0]


def test_loading_and_making_a_player_analyses_nothing(path):
    import sys

    character, called = load_character(path), set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_globals.get("__name__", "")))
    try:
        play(load_character(path))
    finally:
        sys.setprofile(None)
    assert not [module for module in called if ".offline." in module]
    assert not character.asset.animation.cache.has_keys.any()


def test_its_clips_read_as_they_were_before_root_motion_was_taken_out(path):
    clips = load_character(path).clips
    assert [(c.name, c.frames, c.rate) for c in clips] == [(c.name, c.frames, c.rate) for c in everything().clips]
    assert clips[-1].keys.translation == pytest.approx(everything().clips[-1].keys.translation, abs=1e-4)
    assert clips[1:] == (clips[1], clips[2])


def test_the_classic_engine_plays_it_too(tmp_path):
    drawn = graph(
        [state("A", "Idle"), state("B", "Walk")], [link("*", "B", "go", duration=0.2)], blending=Blending.MATRIX
    )
    character, path = built(replace(bare("Idle", "Walk"), graph=drawn)), tmp_path / "Hero.character"
    path.write_bytes(encode_runtime_file(character))
    assert story(ClassicAnimator(load_character(path)), 1, 0.5, [(0.5, "go", True)]) == "0 A, 0.5 B"


def test_arrays_are_aligned_and_one_that_is_unknown_is_skipped(path):
    data = path.read_bytes()
    contents = decode_container(data)
    start = np.frombuffer(data, np.uint8).ctypes.data
    assert {(array.ctypes.data - start) % 16 for array in contents.arrays.values()} == {0}
    path.write_bytes(encode_container(1, contents.arrays | {"later.curves": np.ones((3, 2), "<f4")}, contents.strings))
    assert np.array_equal(play(load_character(path)), play(everything()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-1], "is damaged: it is cut off"),
        (lambda data: data[:20], "cut off after 20 bytes"),
        (lambda data: data[:3], "cut off after 3 bytes"),
        (lambda data: b"", "is empty"),
        (lambda data: data + b"\0", "something follows its end"),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], "checksum"),
        (lambda data: data.replace(b"\r\n", b"\n"), "not a runtime file.*as text"),
        (lambda data: b"glTF" + data, "not a runtime file"),
        (lambda data: data[:8] + struct.pack("<I", 2) + data[12:], "has version 2.*Update Blender Animator"),
        (lambda data: data[:8] + bytes(4) + data[12:], "no valid version"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_cut_damaged_foreign_or_newer_file_is_refused(path, change, message):
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(AnimatorError, match=rf"Hero\.character.*{message}"):
        load_character(path)


def is_refused(path, data):
    """The checksum is made right, so that the checks behind it are reached. What passes them must play."""
    path.write_bytes(data[:16] + struct.pack("<I", zlib.crc32(data[20:])) + data[20:])
    try:
        character = load_character(path)
    except AnimatorError as refusal:
        assert "Hero.character" in str(refusal)
        return True
    try:
        with np.errstate(all="ignore"):
            play(character)
    except AnimatorError:
        pass  # such as a locomotion that plays no graph
    return False


@pytest.mark.parametrize("seed", range(3))
def test_a_change_to_any_array_is_refused_or_plays(path, seed):
    data, rng, refused = path.read_bytes(), np.random.default_rng(seed), []
    whole = [0, 1, 2, 3, 7, 25, 255, 65535, 2**31 - 1, -1, -2]
    numbers = [0, -1, 1e-30, 1e30, -1e30, 0.5, np.nan, np.inf, -np.inf]
    for name in decode_container(data).arrays:
        changed = bytearray(data)
        array = decode_container(changed).arrays[name].reshape(-1)
        array[rng.integers(len(array))] = rng.choice(
            np.array(numbers if array.dtype.kind == "f" else whole).astype(array.dtype)
        )
        refused.append(is_refused(path, bytes(changed)))
    assert 0.3 < np.mean(refused) < 0.9


def test_a_change_to_the_directory_is_refused_or_plays(path):
    data, rng = path.read_bytes(), np.random.default_rng(0)
    arrays, strings, text = struct.unpack_from("<3I", data, 20)
    refused = []
    for place in [*range(20, 32), *rng.integers(32, 32 + 20 * arrays + 4 * strings + text, 400)]:
        changed = bytearray(data)
        changed[place] ^= 1 << rng.integers(8)
        refused.append(is_refused(path, bytes(changed)))
    assert np.mean(refused) > 0.8
