import re
from xml.etree import ElementTree

import pytest

from blender_animator.formats import AnimatorError, Report
from blender_animator.formats.classic.animator_xml import animator_element, read_animators
from blender_animator.formats.classic.materials import read_materials
from blender_animator.formats.classic.xml import encode_xml, parse_xml
from blender_animator.formats.load.graphs import chosen_animator, graph_for_clips
from blender_animator.model.graph import ClipMotion, Comparison, Event, ParameterKind
from tests.support.engine_files import ANIMATOR, SCENE, material_file, put, put_game

SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 that claims UTF-8": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "CP949 that claims UTF-8": lambda text: text.encode("cp949"),
    "declared EUC-KR": lambda text: text.replace("UTF-8", "euc-kr").encode("cp949"),
    "UTF-8 that claims UTF-16": lambda text: text.replace("UTF-8", "utf-16").encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines first": lambda text: b"\n\n  " + text.encode(),
    "comments": lambda text: ("<!-- <a> -->" + text.replace("\n", "<!-- <Clip/> & -->\n")).encode(),
    "True": lambda text: text.replace('"true"', '"True"').replace('"false"', '"FALSE"').encode(),
    "ones": lambda text: text.replace('"true"', '"1"').replace('"false"', '"0"').encode(),
    "stray spaces": lambda text: re.sub(r'="([^"]*)"', r' = " \1 "', text).replace("<Name>", "<Name>\n ").encode(),
    "C++ literals": lambda text: re.sub(r'"(0\.\d+)"', r'"\1f"', text).encode(),
    "letter case": lambda text: text.replace("ExitTime=", "exitTime=").replace("Diffuse", "diffuse").encode(),
    "NormaFile": lambda text: text.replace("NormalFile", "NormaFile").encode(),
    "a harmless DOCTYPE": lambda text: re.sub("(<Materials>|<Animator>)", r"<!DOCTYPE a>\1", text).encode(),
}


def graph_of(path, report=None):
    return read_animators(path)[0].graph(["Run", "Idle"], report or Report())


@pytest.mark.parametrize("way", SAVED_AS)
def test_xml_reads_the_same_however_it_was_saved(tmp_path, way):
    material, animator = material_file("피부", normal="bumps.png"), ANIMATOR.replace("Rest", "쉬기")
    plain = put(tmp_path, {"a.xml": material, "b.xml": animator})
    saved = put(tmp_path, {"c.xml": SAVED_AS[way](material), "d.xml": SAVED_AS[way](animator)})
    (read,) = read_materials(saved[0], Report())
    assert (read.name, read.diffuse, read.normal_map.name) == ("피부", (0.8, 0.5, 0.25, 1), "bumps.png")
    assert [read] == read_materials(plain[0], Report())
    assert graph_of(saved[1]) == graph_of(plain[1])


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
REFUSED = {
    "entity": f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e12;</a>',
    "declares an XML entity": '<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]><a>&e;</a>',
    "cut off or not well-formed XML.*line 2": "<a>\n<b>",
    "64 nested levels": "<a>" * 5000,
}


@pytest.mark.parametrize("cause", REFUSED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_dangerous_or_broken_xml_is_refused(cause, encoding):
    with pytest.raises(AnimatorError, match=rf"bad\.xml.*{cause}"):
        parse_xml(REFUSED[cause].encode(encoding), "bad.xml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('speed="1.5"', 'speed="nan"', 'line 7: in <Clip>, speed="nan" is not a finite number'),
        ('speed="1.5"', 'speed="1,5"', "not a finite number"),
        ('speed="1.5"', 'speed="1e99"', "not a finite number"),
        ('animIndex="1"', 'animIndex="1.5"', "not a whole number"),
        ('isLoop="true"', 'isLoop="maybe"', "neither true nor false"),
        ('compareType="2"', 'compareType="4"', "Use 0 to 3"),
    ],
)
def test_a_wrong_value_is_refused_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(AnimatorError, match=cause):
        graph_of(put(tmp_path, {"a.xml": ANIMATOR.replace(old, new)})[0])


def test_an_animator_is_read_with_its_positions_events_and_clips_by_index(tmp_path):
    graph = graph_of(put(tmp_path, {"a.xml": ANIMATOR})[0])
    (layer,), (moving, combo, speed) = graph.layers, graph.parameters
    rest, go = layer.states
    assert (layer.entry, rest.motion.clip, rest.loop, rest.position) == (rest.id, "Idle", True, (345, 266))
    assert (go.motion, go.loop, go.speed) == (ClipMotion("Run", (Event(0.5, "Player::Step"),)), False, 1.5)
    assert (moving.default, combo.kind, combo.default) == (1, ParameterKind.INT, 2)
    there, back = layer.transitions
    assert (there.source, there.target, there.duration, there.offset) == (rest.id, go.id, 0.25, 0.125)
    assert (there.conditions[1].parameter, there.conditions[1].comparison) == (speed.id, Comparison.GREATER)
    assert (there.has_exit_time, back.has_exit_time, back.exit_time) == (False, True, 0.75)


def test_writing_it_again_gives_the_same_xml_with_flags_from_the_starting_values(tmp_path):
    written = encode_xml(animator_element(graph_of(put(tmp_path, {"a.xml": ANIMATOR})[0]), ["Run", "Idle"]))
    assert ElementTree.canonicalize(written, strip_text=True) == ElementTree.canonicalize(ANIMATOR, strip_text=True)


def test_absent_attributes_have_the_engines_values(tmp_path):
    source = '<Animator><EntryClip name="A"/><Clip name="A"/><Transition clipA="A" clipB="A"/></Animator>'
    (layer,) = graph_of(put(tmp_path, {"a.xml": source})[0]).layers
    (state,), (link,) = layer.states, layer.transitions
    assert (state.motion.clip, state.loop, state.speed) == ("Run", False, 1)
    assert (link.has_exit_time, link.exit_time, link.duration) == (False, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ('clipB="Go"', 'clipB="Gone"', "missing state 'Gone'"),
        ('parameterName="combo"', 'parameterName="lost"', "missing parameter 'lost'"),
        ('<EntryClip name="Rest"/>', "", "'Rest' is now the entry"),
        ('animIndex="1"', 'animIndex="7"', "animIndex 7, but the model has 2 clips"),
    ],
)
def test_broken_references_are_reported(tmp_path, old, new, warning):
    report = Report()
    graph_of(put(tmp_path, {"a.xml": ANIMATOR.replace(old, new)})[0], report)
    assert warning in " ".join(report.warnings)


def test_one_of_a_scenes_animators_must_be_chosen(tmp_path):
    (path,) = put(tmp_path, {"level.xml": SCENE})
    assert chosen_animator(path, Report(), "Twin").indices() == [("Only", 0)]
    with pytest.raises(AnimatorError, match="'Player', 'Twin'"):
        chosen_animator(path, Report())


@pytest.mark.parametrize(
    ("described", "clips", "played", "order", "warned"),
    [
        (True, ["idle", "Jump", "Run"], ["idle", "Run"], ["Run", "idle"], False),
        (False, ["Rest", "Jump", "Go"], ["Rest", "Go"], ["Go", "Rest"], False),
        (False, ["A", "B"], ["B", "A"], ["A", "B"], True),
    ],
)
def test_an_anim_index_resolves_by_descriptor_then_name_then_order(tmp_path, described, clips, played, order, warned):
    path, report = put_game(tmp_path) if described else put(tmp_path, {"level.xml": SCENE})[0], Report()
    graph, found = graph_for_clips(path, clips, report, "Player")
    assert ([state.motion.clip for state in graph.layers[0].states], found) == (played, order)
    assert bool(report.warnings) == warned
