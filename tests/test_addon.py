import json

import pytest

from tests.support import command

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
    assert "Traceback" not in command.python("-c", _CYCLE, tmp_path / "seen.json").stderr
    fresh, enabled, disabled, enabled_again, disabled_again = json.loads((tmp_path / "seen.json").read_text())
    assert {entry.split()[0] for entry in set(enabled) - set(fresh)} >= {"class", "property", "menu", "handler"}
    assert disabled == fresh
    assert enabled_again == enabled
    assert disabled_again == fresh


def test_every_operator_and_property_has_a_tooltip(blender):
    from tests.support.addon_audit import our_classes, without_tooltip

    assert our_classes()
    assert without_tooltip() == []


@pytest.mark.blender
@pytest.mark.parametrize("ending", ["", "blender_animator.unregister()"])
def test_a_script_ends_with_its_own_exit_code(ending):
    script = "import bpy, blender_animator; blender_animator.register(); bpy.ops.blender_animator.add_sample()"
    command.python("-c", f"{script}\n{ending}\nraise SystemExit(7)", expect=7)


def test_disabling_the_installed_extension_in_mid_preview(window):
    seen = window("addon_scenario:disable_while_previewing", size=(900, 600)).result
    assert seen["no tooltip"] == []
    assert seen["off again"] == seen["off"]
    assert not [entry for entry in seen["off"] if "animator" in entry.lower()]
    assert len(seen["on again"]) > len(seen["off"])
    assert seen["left on screen"] < seen["previewing"] / 5
    assert seen["previews again"]
