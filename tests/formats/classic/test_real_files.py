import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, Report, load_character
from blender_animator.formats.classic.animator_xml import animator_element, read_animators
from blender_animator.formats.classic.clip_file import ClipDialect, decode_clip, encode_clip
from blender_animator.formats.classic.mesh_file import MeshDialect, decode_mesh, encode_mesh
from blender_animator.formats.classic.xml import encode_xml
from blender_animator.formats.load.character import load_files
from blender_animator.offline.graph.classic import to_classic
from tests.support.engine_files import Engine, export, posed_points

MODELS = "Jihoon-Jung/Resources/Models"
KACHUJIN, MUTANT = f"{MODELS}/Kachujin/Kachujin.mesh", f"{MODELS}/Mutant/Mutant.mesh"
NOT_MESHES = {
    "mng990/Resources/Models/House/House.mesh": "Git LFS pointer",
    "Macho99/Assets/Meshes/Quad.mesh": "JSON",
    "chrysos8201/Resources/Models/DebugObject/debugCube.mesh": "another engine's layout",
}


@pytest.fixture
def engine(shared):
    return shared / "data/engine"


def meshes_in(engine):
    return [path for path in sorted(engine.rglob("*.mesh")) if path.relative_to(engine).as_posix() not in NOT_MESHES]


def test_every_real_file_is_written_back_byte_for_byte(engine):
    dialects = []
    for paths, decode, encode in (
        (meshes_in(engine), decode_mesh, encode_mesh),
        (engine.rglob("*.clip"), decode_clip, encode_clip),
    ):
        files = {path: decode(path.read_bytes(), path.name) for path in paths}
        assert [path for path, file in files.items() if encode(file) != path.read_bytes()] == []
        dialects.append({file.dialect for file in files.values()})
    assert dialects == [set(MeshDialect), set(ClipDialect)]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        *(([name], cause) for name, cause in NOT_MESHES.items()),
        ([KACHUJIN, "mng990/old/Resources/Models/Kachujin/Run.clip"], "zero scales and quaternions"),
        ([KACHUJIN, f"{MODELS}/Ely/Run.clip"], "another rig"),
    ],
)
def test_odd_files_that_are_refused(engine, files, cause):
    with pytest.raises(AnimatorError, match=cause):
        load_files([engine / name for name in files], Report())


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        (["HanYooTae/old/_Models/Tower/Tower.mesh"], "uninitialised bone indices and weights"),
        ([MUTANT, "Jihoon-Jung/old/Resources/Models/Ely/Martelo.clip"], "'Hips' for 'mixamorig:Hips'"),
        ([MUTANT], "_$AssimpFbx$_Rotation' and 4 more match no bone"),
        ([f"{MODELS}/Tower/Tower.mesh"], "repeated the previous texture"),
    ],
)
def test_odd_files_that_are_repaired(engine, files, warning):
    report = Report()
    load_files([engine / name for name in files], report)
    assert warning in " ".join(report.warnings)


def test_every_real_model_exports_for_the_independent_reader(engine, shared, tmp_path):
    for place, mesh in enumerate(meshes_in(engine)):
        (character,) = load_files([mesh, *mesh.parent.glob("*.clip")], Report())
        out = tmp_path / str(place)
        export(character, out)
        check = [sys.executable, shared / "tools/classic_engine.py", out, mesh.stem]
        assert subprocess.run(check, capture_output=True, text=True, timeout=120).stderr == "", mesh
        loaded = load_character(out / "Models" / mesh.stem)
        assert loaded.skeleton.names == character.skeleton.names
        for clip, again in zip(character.clips, loaded.clips, strict=True):
            assert (clip.name, clip.rate, clip.frames) == (again.name, again.rate, again.frames)
            np.testing.assert_allclose(again.keys.matrices(), clip.keys.matrices(), atol=1e-6)


def test_kachujin_stands_upright_at_her_size_and_plays_as_in_the_engine(engine, tmp_path):
    (character,) = load_files([engine / KACHUJIN, engine / MODELS / "Kachujin/Run.clip"], Report())
    places = character.skeleton.bind[:, :3, 3]
    assert (
        1.5 < places[character.skeleton.index("Head"), 2] < 2 and places[character.skeleton.index("LeftHand"), 0] > 0.5
    )
    export(character, tmp_path)
    np.testing.assert_allclose(
        Engine(tmp_path, "Kachujin").points(0), posed_points(character, character.clips[0]), atol=1e-5
    )


def test_the_real_scenes_animators_keep_their_meaning(engine):
    path, clips = engine / "Jihoon-Jung/Resource/Scene/test_scene.xml", dict.fromkeys("ABC", (107, 30.0))
    animators = read_animators(path)
    assert [animator.owner for animator in animators] == ["Kachujin_OBJ", "Boss", "Kachujin1", "Dreyar4"]
    for animator, original in zip(animators, ElementTree.parse(path).iter("Animator"), strict=True):
        graph = to_classic(animator.graph(list(clips), Report()), clips, Report())
        written = ElementTree.fromstring(encode_xml(animator_element(graph, list(clips))))
        for old, new in zip(original.iter(), written.iter(), strict=True):
            assert old.tag == new.tag
            for name, value in old.attrib.items():
                assert new.get(name) == value or np.float32(new.get(name)) == np.float32(value)
