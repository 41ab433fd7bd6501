"""What the first release saved and exported still opens, holds the same values and plays the same."""

import json
import shutil
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from blender_animator.formats import load_character
from tests.released.playing import TRACES, contents, course, load
from tests.released.stored import saved_lines, stored_values
from tests.support import command

V1 = Path(__file__).with_name("v1")
PROMISES = V1 / "promises.txt"
MODELS = ("Classic", "Layered", "Mover")
FINISHED = {"FINISHED"}

# By the key that a number is under. Poses leave room for compressed clips, which may be 0.1 mm off on the skin.
_DISTANCES = {"skin": 3e-4, "attachments": 3e-4, "place": 1e-3}
_MARGINS = {"heading": 1e-3, "controller": 1e-4, "values": 1e-4, "clip_seconds": 5e-3}
_SINGLE_PRECISION = 2e-6
# Their default is the only version that this release knows, so they can be stored but can't differ.
_STAMPED = {("AnimatorSettings", "version"), ("GameObjectSettings", "version"), ("GameSettings", "version")}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def expected(name):
    return read_json(V1 / "expected" / f"{name}.json")


def differences(then, now, margin=_SINGLE_PRECISION, where=""):
    """A line for each recorded value that has changed. `now` may have further keys."""
    key = where.rpartition("/")[2]
    margin = _MARGINS.get(key, margin)
    if key in _DISTANCES:
        worst = np.linalg.norm(np.subtract(then, now), axis=-1).max()
        return [] if worst <= _DISTANCES[key] else [f"{where} is {worst * 1000:.2f} mm off"]
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(name, value, now.get(name, "<absent>")) for name, value in then.items()]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = zip(range(len(then)), then, now, strict=True)
    else:
        is_near = isinstance(then, float) and isinstance(now, int | float) and abs(then - now) <= margin
        return [] if is_near or then == now else [f"{where} was {then!r} and is {now!r}"]
    return [line for name, old, new in pairs for line in differences(old, new, margin, f"{where}/{name}")]


def assert_plays_as_recorded(folder):
    character, model = load(folder), expected("models")[folder.name]
    assert differences(model["contents"], contents(character)) == []
    for name, (played, play) in TRACES.items():
        if played == folder.name:
            traces = expected(name), play(character, model["vertices"])
            assert differences(*(map(route, traces) if name == "classic_engine" else traces), where=name) == []


def route(trace):
    """The release's frames and times weren't the engine's. tests/runtime/classic checks them against it."""
    entered = [name for _, kind, name, _ in trace["happenings"] if kind == "enter"]
    return {"entered": entered, "parameters": [sample["parameters"] for sample in trace["samples"]]}


def assert_describes_the_same(folder):
    """The graph and the locomotion settings, with the values that the traces don't bring into play."""
    old = V1 / "export" / "Models" / folder.name
    graph, locomotion = f"{folder.name}.graph.json", f"{folder.name}.locomotion.json"
    assert differences(read_json(old / graph), read_json(folder / graph)) == []
    if folder.name == "Mover":
        assert differences(*(read_json(it / locomotion)["data"]["settings"] for it in (old, folder))) == []


@pytest.fixture
def sample(blender, tmp_path):
    """bpy, with a copy of the .blend open. Its paths are relative, so all that it writes goes to `tmp_path`."""
    blender.ops.wm.open_mainfile(filepath=str(shutil.copy(V1 / "sample.blend", tmp_path)))
    return blender


def activate(bpy, model):
    rig = bpy.context.view_layer.objects.active = bpy.data.objects[f"{model} Rig"]
    return rig


def test_promises_only_grow():
    today = (V1.parents[1] / "promises.txt").read_text(encoding="utf-8").splitlines()
    released = PROMISES.read_text(encoding="utf-8").splitlines()
    assert len(released) > 500
    assert sorted(set(released) - set(today)) == []


def groups_in(data):
    if isinstance(data, dict) and "type" in data:
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from groups_in(each)


def test_the_fixture_has_every_saved_property_off_its_default_and_every_enum_item():
    lines, values = saved_lines(PROMISES), defaultdict(list)
    for group in groups_in(expected("stored")):
        for name, value in group.items():
            values[group["type"], name].append(value)
    declared = {(kind, name): words for kind, name, words in lines if words[:1] != ["item"]}
    first_items = {(kind, name): words[2] for kind, name, words in lines if words[:2] == ["item", "0"]}

    def is_changed(key, value):
        if isinstance(value, dict):
            return any(is_changed((value["type"], name), value[name]) for name in value if name not in ("type", "name"))
        made, *default = declared[key]
        if made == "FloatVectorProperty":
            return any(value)
        if made == "EnumProperty":
            return value != (default[0] if default else first_items[key])
        if default and made in ("FloatProperty", "IntProperty"):
            return abs(value - float(default[0])) > 1e-5
        return str(value) != default[0] if default else bool(value)

    assert len(declared) > 200
    assert {key for key in declared if not any(is_changed(key, value) for value in values[key])} == _STAMPED
    items = [(kind, name, words[2]) for kind, name, words in lines if words[:1] == ["item"]]
    assert [(kind, name, item) for kind, name, item in items if item not in values[kind, name]] == []


def test_versions_that_equal_their_default_are_stored(sample):
    rig, scene = activate(sample, "Classic"), sample.context.scene
    groups = rig.blender_animator, rig.blender_animator_game, scene.blender_animator_game
    assert {(it.bl_rna.identifier, "version") for it in groups if it.is_property_set("version")} == _STAMPED


def as_opened():
    """The stored values, after opening has fitted the freshly pasted nodes into their graph."""
    recorded = expected("stored")
    for node in recorded["graphs"]["Draft"]["nodes"].values():
        node["copied"] = False
    return recorded


def test_the_blend_holds_every_value(sample):
    assert differences(as_opened(), stored_values(sample, PROMISES), margin=0) == []


def test_linked_graphs_are_exactly_as_saved(blender):
    with blender.data.libraries.load(str(V1 / "sample.blend"), link=True) as (there, here):
        here.node_groups = there.node_groups
    assert differences(expected("stored")["graphs"], stored_values(blender, PROMISES)["graphs"], margin=0) == []


def test_saving_it_again_keeps_every_value(sample):
    sample.ops.wm.save_mainfile()
    sample.ops.wm.open_mainfile(filepath=sample.data.filepath)
    recorded = as_opened()
    for group in groups_in(recorded):
        group.pop("version", None)  # saving may stamp a later one
    assert differences(recorded, stored_values(sample, PROMISES), margin=0) == []


@pytest.mark.parametrize("model", MODELS)
def test_the_export_plays_as_recorded(model):
    assert_plays_as_recorded(V1 / "export" / "Models" / model)


@pytest.mark.parametrize("model", MODELS)
def test_inspect_finds_the_same_in_the_export(model):
    said = command.blender_animator("inspect", V1 / "export" / "Models" / model, "--json").stdout
    assert differences(expected("models")[model]["inspect"], json.loads(said)) == []


def test_the_body_follows_the_course_on_the_chosen_databases():
    folder = V1 / "export" / "Models" / "Mover"
    settings = read_json(folder / "Mover.locomotion.json")["data"]["settings"]
    clips = {it["name"]: {take["clip"] for take in it["takes"]} for it in settings["databases"]}
    hips, floors, strides, played = [], [], [], set()
    for hero, _ in course(load(folder)):
        hip, left, right = (hero.animator.bone_transform(name, 0)[:3, 3] for name in ("Hips", "Foot.L", "Foot.R"))
        floors.append(hero.controller.positions[0, 2])
        hips.append(hip - hero.controller.positions[0])
        if hero.animator.state(0) == "Match" and hero.controller.snapshot.speeds[0] > 1:
            strides.append(np.linalg.norm(left - right))
        if (match := hero.match()) and match.databases:
            assert any(match.clip in clips[name] for name in match.databases)
            played.add(match.clip)
    hips, sway = np.array(hips), 0.2
    assert np.linalg.norm(hips[:, :2], axis=1).max() < settings["matching"]["max_drift"] + sway
    # The controller leaps up the kerb, and the body follows it within 0.3 s.
    risen = np.array([floor - min(floors[max(step - 18, 0) : step + 1]) for step, floor in enumerate(floors)])
    assert (hips[:, 2] + risen).min() > 0.7 and 0.65 < hips[:, 2].min() < hips[:, 2].max() < 1.05
    assert np.ptp(strides) > 0.3
    assert {"Idle", "Run"} < played


@pytest.mark.parametrize("model", MODELS)
def test_the_blend_exports_what_it_did(sample, tmp_path, model):
    activate(sample, model)
    assert sample.ops.blender_animator.export_again() == FINISHED
    folder = tmp_path / "export" / "Models" / model
    assert_describes_the_same(folder)
    if model == "Mover":  # version 1 played its Attack as thinned for the classic engine; the runtime file has it whole
        assert load_character(folder).asset.frame_limit == 8
        (folder / "Mover.character").unlink()
    assert_plays_as_recorded(folder)


@pytest.mark.parametrize("model", MODELS)
def test_converting_the_export_keeps_its_graph_and_locomotion(addon, tmp_path, model):
    command.blender_animator("export", V1 / "export" / "Models" / model / f"{model}.mesh", "--out", tmp_path)
    assert_describes_the_same(tmp_path / "Models" / model)


def test_exporting_over_the_export_knows_which_files_were_ours(sample, tmp_path):
    folder = shutil.copytree(V1 / "export", tmp_path / "export") / "Models" / "Layered"
    shutil.copy(folder / "Run.clip", folder / "Mine.clip")
    activate(sample, "Layered")
    sample.data.actions["Run"].name = "Dash"
    assert sample.ops.blender_animator.export_again() == FINISHED
    assert {it.stem for it in folder.glob("*.clip")} == {"Idle", "Walk", "Dash", "Attack", "WalkTurnLeft", "Mine"}


def test_the_blend_still_exports_to_its_game(sample, tmp_path):
    game = tmp_path / "game"
    for name in ("Resources", "Descriptors", "Source"):
        (game / name).mkdir(parents=True)
    (game / "level.xml").write_text("<Scene>\n</Scene>\n", encoding="utf-8")
    activate(sample, "Classic")
    assert sample.ops.blender_animator.export_to_game() == FINISHED
    assert (game / "Descriptors" / "ClassicModel.xml").is_file()
    (player,) = ElementTree.parse(game / "level.xml").getroot()
    assert player.get("name") == "Player One"
    then, now = ElementTree.parse(V1 / "export/Models/Classic/Classic.animator.xml").getroot(), player.find("Animator")
    assert [(it.tag, it.attrib) for it in now.iter()] == [(it.tag, it.attrib) for it in then.iter()]


@pytest.mark.parametrize(
    ("model", "start"), [*((model, "preview") for model in MODELS), ("Mover", "follow_curve"), ("Mover", "wander")]
)
def test_the_preview_starts_and_moves(gpu_ready, sample, model, start):
    rig, operators = activate(sample, model), sample.ops.blender_animator
    assert getattr(operators, start)() == FINISHED
    for _ in range(20):
        assert operators.step_preview() == FINISHED
    assert operators.record_action(name="Run So Far") == FINISHED
    assert operators.stop_preview() == FINISHED
    heads = []
    for frame in rig.animation_data.action.frame_range:
        sample.context.scene.frame_set(round(frame))
        heads.append(np.array([bone.head for bone in rig.pose.bones]))
    assert rig.animation_data.action.name == "Run So Far"
    assert np.abs(heads[1] - heads[0]).max() > 0.005
