import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.classic.clip_file import ClipDialect, decode_clip, encode_clip
from blender_animator.formats.classic.mesh_file import MeshDialect, decode_mesh, encode_mesh
from blender_animator.formats.classic.xml import Element, encode_xml, legal_text
from blender_animator.formats.load.character import load_files
from blender_animator.formats.load.inspection import inspect_file
from blender_animator.formats.names import distinct_stems, is_named_after, safe_stem
from blender_animator.model.clip import Clip
from blender_animator.model.graph import graph_of_clips
from blender_animator.model.mesh import DetailLevel
from blender_animator.model.pose import Pose
from tests.support.engine_files import Engine, clip_file, contents, export, hero, mesh_file, posed_points, put

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAMES = st.text(max_size=80) | st.sampled_from(["CON", "com1.a", "..", "Run", "run", "run__2", "a.", "ＣＯＮ", "＜／"])  # noqa: RUF001
WORDS = [
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\0",
    b"\1\0\xc0\x7f",
    b"\1\0\x80\x7f",
    b"\xff\xff\x7f\x7f",
    b"\3\0\0\0",
]


def any_bits(*shape):
    return arrays(np.uint32, shape).map(lambda bits: bits.view(np.float32))


@st.composite
def spoiled(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        patch = draw(st.sampled_from(WORDS) | st.binary(min_size=1, max_size=4) | st.sampled_from([b"0", b"-", b"9e9"]))
        data = data[:at] + patch + data[at + len(patch) :]
    return data[: draw(st.none() | st.none() | st.integers(0, len(data)))]


@given(
    st.lists(st.tuples(st.binary(max_size=9), st.integers(-9, 9), any_bits(4, 4)), max_size=4),
    st.integers(0, 4).flatmap(lambda count: any_bits(count, 19)),
    st.lists(st.integers(0, 2**32 - 1), max_size=6),
    st.sampled_from(MeshDialect),
)
def test_any_mesh_file_is_written_back_bit_for_bit(bones, vertices, indices, dialect):
    data = mesh_file(bones, vertices, indices, dialect=dialect)
    assert encode_mesh(decode_mesh(data, "a.mesh")) == data


@given(
    st.dictionaries(st.binary(max_size=9), st.integers(0, 3).flatmap(lambda count: any_bits(count, 11)), max_size=4),
    st.binary(max_size=9),
    any_bits(1),
    st.sampled_from(ClipDialect),
)
def test_any_clip_file_is_written_back_bit_for_bit(tracks, name, rate, dialect):
    data = (
        clip_file(tracks, name, rate[0], 3, dialect)
        if not np.isnan(rate[0])
        else clip_file(tracks, name, 1, 3, dialect)
    )
    assert encode_clip(decode_clip(data, "a.clip")) == data


@given(st.data(), st.sampled_from(MeshDialect), st.sampled_from(ClipDialect), st.booleans())
def test_a_spoiled_file_is_refused_or_gives_a_model_that_exports(data, mesh_dialect, clip_dialect, spoil_mesh):
    files = {"Hero.mesh": mesh_file(dialect=mesh_dialect), "Run.clip": clip_file(dialect=clip_dialect)}
    name = "Hero.mesh" if spoil_mesh else "Run.clip"
    files[name] = data.draw(spoiled(files[name]))
    with tempfile.TemporaryDirectory() as folder:
        try:
            (character,) = load_files(put(Path(folder), files), Report())
        except AnimatorError as refusal:
            assert re.search(r"Hero\.mesh|Run\.clip", str(refusal))
            return
        assert np.isfinite(posed_points(character, character.clips[0])).all() if character.meshes else True
        with suppress(AnimatorError):
            export(character, Path(folder))
            assert load_character(Path(folder, "Models/Hero")).skeleton.names == character.skeleton.names


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("export")
    export(hero("Run", graph=graph_of_clips(["Run"]), detail_levels=(DetailLevel(hero().meshes[:1], 50.0),)), out)
    return contents(out)


@given(st.data())
def test_a_spoiled_text_file_is_read_or_refused_but_never_crashes(exported, data):
    name = data.draw(st.sampled_from(sorted(name for name in exported if name.endswith((".xml", ".json")))))
    with tempfile.TemporaryDirectory() as folder:
        put(Path(folder), exported | {name: data.draw(spoiled(exported[name]))})
        for path in (Path(folder, name), Path(folder, "Models/Hero")):
            with suppress(AnimatorError):
                assert inspect_file(path)["file"] == str(path)
        export(hero("Run"), Path(folder))
        assert len(load_character(Path(folder, "Models/Hero")).clips) == 1


@given(arrays(float, (2, 7, 3, 4), elements=st.integers(-6, 6).map(lambda n: n / 4)))
def test_any_affine_pose_plays_exactly_in_the_engine(rows):
    matrices = np.tile(np.eye(4), (2, 7, 1, 1))
    matrices[..., :3, :] = rows
    character = replace(hero(), clips=(Clip("Odd", 30.0, Pose.from_matrices(matrices)),))
    expected = posed_points(character, character.clips[0])
    with tempfile.TemporaryDirectory() as folder:
        export(character, Path(folder))
        loaded = load_character(Path(folder, "Models/Hero"))
        for points in (Engine(Path(folder)).points(0), posed_points(loaded, loaded.clips[0])):
            np.testing.assert_allclose(points, expected, atol=2e-5 * max(np.abs(expected).max(), 1))


@given(st.lists(NAMES, min_size=1, max_size=6))
def test_file_names_are_ascii_legal_distinct_and_lead_back_to_their_names(names):
    stems = distinct_stems([safe_stem(name) for name in names])
    assert len({stem.lower() for stem in stems}) == len(names)
    for name, stem in zip(names, stems, strict=True):
        assert re.fullmatch(r'[^\0-\x1f\x7f-\U0010ffff<>:"/\\|?*]{1,70}', stem) and stem == stem.strip(". ")
        assert not PureWindowsPath(stem).parent.name and not re.match(
            r"(?i)(con|nul|aux|prn|com\d|lpt\d) *(\.|$)", stem
        )
        assert is_named_after(stem, name) or not name


@given(NAMES)
def test_any_text_stays_text_in_xml(text):
    root = ElementTree.fromstring(encode_xml(Element("a", {"name": text}, [Element("b", text=text)])))
    assert root.get("name") == (root.findtext("b") or "") == legal_text(text)
