"""Runs of the engine's own Animator code, matched update by update."""

import json
from dataclasses import replace

import pytest

from blender_animator.formats.classic.animator_xml import read_animators
from blender_animator.model.errors import Report
from blender_animator.runtime import ClassicAnimator
from tests.support.graphs import character, waving_clip

SIDE = ("clip", "frame", "next_frame", "ratio")


def animator_of(trace, folder):
    clips = [
        replace(waving_clip(str(place), (size["frames"] - 1) / 30), rate=size["rate"])
        for place, size in enumerate(trace["clips"])
    ]
    (folder / "trace.xml").write_text("\n".join(trace["animator"]), encoding="utf-8")
    graph = read_animators(folder / "trace.xml")[0].graph([clip.name for clip in clips], Report())
    return ClassicAnimator(character(graph, clips), fps=trace["fps"] or 64)


def bound_events(trace):
    """Those that the game has a script and a method for."""
    spelt = [name for name in trace["methods"] if f'function="{name}"' in "".join(trace["animator"])]
    return {name.split()[1] for name in spelt if name.split()[1].partition("::")[0] in trace["scripts"]}


def test_every_trace_is_matched(shared, tmp_path):
    paths = sorted((shared / "data/traces").glob("*.json"))
    assert len(paths) >= 32
    for path in paths:
        trace = json.loads(path.read_bytes())
        animator, bound = animator_of(trace, tmp_path), bound_events(trace)
        for update, (dt, values) in enumerate(zip(trace["dt"], trace["rows"], strict=True)):
            row, where = dict(zip(trace["columns"], values, strict=True)), (path.stem, update)
            for _, name, value in (change for change in trace["sets"] if change[0] == update):
                animator.set(name, value)
            animator.speeds = 1 if trace["fps"] else 64 * dt
            events = [it.name for it in animator.step(1 / (trace["fps"] or 64)) if it.kind == "event"]
            record, weight = animator.classic_records()[0], row["blend_ratio"] * (row["target_clip"] >= 0)
            assert [name for name in events if name in bound] == row["events"], where
            assert [record["current"][key] for key in SIDE] == pytest.approx([row[key] for key in SIDE], abs=1e-4), (
                where
            )
            assert record["blend_ratio"] * (record["next"]["clip"] >= 0) == pytest.approx(weight, abs=1e-4), where
            if weight:
                wanted = [row[f"target_{key}"] for key in SIDE]
                assert [record["next"][key] for key in SIDE] == pytest.approx(wanted, abs=1e-4), where
            assert row["blend_ratio"] or animator.state(0) == row["state"], where
