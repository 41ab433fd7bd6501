import json
import subprocess
import sys

import pytest

from tests.support.shared import ROOT

# In a process of its own: the other tests share a Blender in which the add-on stays enabled.
_CYCLE = """
import json, sys
import bpy, blender_animator
from tests.support.addon_audit import everything_registered

seen = [everything_registered()]
for step in (blender_animator.register, blender_animator.unregister) * 2:
    step()
    seen.append(everything_registered())
with open(sys.argv[1], "w") as file:
    json.dump(seen, file)
"""


@pytest.mark.blender
def test_enabling_and_disabling_twice_leaves_nothing_behind(tmp_path):
    ended = subprocess.run(
        [sys.executable, "-c", _CYCLE, tmp_path / "seen.json"], cwd=ROOT, capture_output=True, text=True, timeout=200
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False), ended.stderr
    fresh, enabled, disabled, enabled_again, disabled_again = json.loads((tmp_path / "seen.json").read_text())
    assert {entry.split()[0] for entry in set(enabled) - set(fresh)} >= {"class", "property", "menu", "handler"}
    assert disabled == fresh
    assert enabled_again == enabled
    assert disabled_again == fresh


def test_every_operator_and_property_has_a_tooltip(blender):
    from tests.support.addon_audit import our_classes, without_tooltip

    assert our_classes()
    assert without_tooltip() == []
