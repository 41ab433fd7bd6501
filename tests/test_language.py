import json
import re
from string import Formatter
from types import SimpleNamespace

import pytest

from blender_animator.model.graph import Target
from blender_animator.offline.graph.problems import problems_of
from devtools.messages import in_source, messages, update
from tests.support.graphs import random_graph
from tests.support.shared import ROOT

CATALOGUES = sorted((ROOT / "blender_animator" / "languages").glob("*.json"))
each_catalogue = pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)


def entries(path):
    sections = json.loads(path.read_text(encoding="utf-8"))["messages"]
    return {(context, text): said for context, section in sections.items() for text, said in section.items()}


def placeholders(text):
    """Which value each one takes, and its format."""
    fields = [(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None]
    assert len({name == "" for name, _ in fields}) < 2, f"{text} mixes {{}} with {{0}}"
    return sorted((name or str(place), spec) for place, (name, spec) in enumerate(fields))


@pytest.fixture(scope="module")
def shown(addon):
    return messages()


@each_catalogue
def test_no_entry_is_missing_or_stale(path, shown):
    translated = {message for message, said in entries(path).items() if said}
    advice = f"run `python -m devtools.messages {path.stem}` and fill in the empty entries"
    assert [message for message in shown if message not in translated] == [], advice
    assert set(entries(path)) - set(shown) == set(), advice


@each_catalogue
def test_placeholders_match(path):
    assert [text for (_, text), said in entries(path).items() if placeholders(said) != placeholders(text)] == []


def test_updating_keeps_translations_and_drops_stale_ones(addon, tmp_path):
    path = tmp_path / "de_DE.json"
    path.write_text(json.dumps({"about": "German", "messages": {"*": {"Crowd": "Menge", "Gone for good": "Weg"}}}))
    empty = update(path)
    assert {message: said for message, said in entries(path).items() if said} == {("*", "Crowd"): "Menge"}
    assert {("*", "Open Animator"), ("*", "Press Preview first"), ("Problem", "Start in '{}'")} <= set(empty)


def test_text_is_found_however_it_is_written():
    source = """
def draw(layout, on: "Panel"):
    "A docstring"
    layout.label(text="yes" if on else name or "no", icon="INFO")
    layout.label(text=f"Never {pgettext_iface('at {}')}")
    for label in ("In a table", "NodeFrame"):
        raise AnimatorError("A refusal")
"""
    assert [text for _, text in in_source(source, is_interface=False)] == ["yes", "no", "at {}"]
    assert [text for _, text in in_source(source, is_interface=True)] == ["yes", "no", "at {}", "In a table"]


def test_problems_come_out_in_korean_and_unchanged_in_english(addon):
    from blender_animator.scene.translations import problem_text

    korean = entries(ROOT / "blender_animator" / "languages" / "ko_KR.json")

    def in_korean(text):
        return problem_text(text, lambda template, context: korean[context, template])

    sizes = {"one": (31, 30.0), "two": (61, 120.0)}
    graphs = [random_graph(seed, layers=1 + seed % 2, target=Target.CLASSIC) for seed in range(20)]
    problems = [problem for graph in graphs for problem in problems_of(graph, sizes)]
    texts = {problem.message for problem in problems} | {problem.fix.label for problem in problems if problem.fix}
    assert len(texts) > 50
    for text in texts:
        assert problem_text(text) == text
        assert not re.search("[a-z]+ [a-z]+", in_korean(text)), text
        assert sorted(re.findall(r"(?<!\w)'(.*?)'(?!\w)", text)) == sorted(re.findall("'(.*?)'", in_korean(text)))
    assert in_korean("Start in 'motion matching'") == "'motion matching'에서 시작"
    assert in_korean("No {template} fits this.") == "No {template} fits this."


def test_every_disabled_operator_says_why(blender):
    operators = blender.ops.blender_animator

    def reasons():
        for name in dir(operators):
            if not getattr(operators, name).poll():
                with pytest.raises(RuntimeError) as refusal:
                    getattr(operators, name)()
                yield str(refusal.value)

    said = [*reasons()]
    operators.add_sample()
    said += reasons()
    blender.ops.object.mode_set(mode="EDIT")
    said += reasons()
    assert len(said) > 50
    assert [reason for reason in said if "context is incorrect" in reason] == []


def test_a_disabled_priority_arrow_says_why(blender):
    from blender_animator.nodes.lookup import graph_of, states_of
    from blender_animator.operators.graph.states import BLENDER_ANIMATOR_OT_move_transition as move

    blender.ops.blender_animator.add_sample()
    graph = graph_of(blender.context.active_object)
    first, *_, last = next(state.transitions for state in states_of(graph) if len(state.transitions) > 1)
    editor = next(iter(blender.context.screen.areas))
    editor.ui_type = graph.bl_idname
    editor.spaces.active.node_tree = graph

    def tooltip(transition, step):
        with blender.context.temp_override(area=editor):
            return move.description(blender.context, SimpleNamespace(uid=transition.uid, step=step))

    assert "first already" in tooltip(first, -1)
    assert "last already" in tooltip(last, 1)
    assert tooltip(first, 1) == tooltip(last, -1) == move.__doc__
