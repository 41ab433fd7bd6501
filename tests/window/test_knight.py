import numpy as np

from blender_animator.formats import load_character
from blender_animator.runtime import Animator


def test_a_knight_is_built_tried_out_shared_and_exported(window):
    run = window("knight_scenario:build_and_play", size=(1500, 860), timeout=480)
    seen = run.result
    assert seen["problems"] == []
    assert min(seen["changes"]) > 0.002
    assert seen["visited"] == [
        *("Idle", "Move", "Idle", "Guard", "Slash 1", "Guard", "Flinch", "Guard", "Charge", "Smash", "Guard", "Charge")
    ]
    assert {caller.partition(" in ")[2] for caller in seen["callers"]} <= {"_when_idle", "_tick"}  # timers, not draws

    knight, squire = (load_character(run.folder / "Models" / name) for name in ("Knight", "Squire"))
    layers = knight.graph.layers
    assert [layer.name for layer in layers] == ["Base", "Upper Body", "Weapon"]
    assert [machine.name for machine in layers[0].machines] == ["Moving", "Combat", "Hit"]
    assert (sum(len(it.states) for it in layers), sum(len(it.transitions) for it in layers)) == (30, 61)
    clips = [{it.name: getattr(it.motion, "clip", "") for it in c.graph.layers[0].states} for c in (knight, squire)]
    assert clips[1] == clips[0] | {"Guard": "Squire Guard", "Slash 1": "Squire Slash"}

    animator = Animator(knight, 2)
    animator.set("Speed", 3)
    for name in ("Weapon", "Swap"):
        animator.set(name, 1, instances=1)
    animator.step(0.4)
    assert [animator.mesh_visible(name).tolist() for name in ("Sword", "Axe")] == [[True, False], [False, True]]
    feet, hands = (animator.bone_transform(name)[:, :3, 3] for name in ("Foot.L", "Hand.R"))
    assert np.allclose(*feet) and hands[1, 2] > hands[0, 2] + 0.2
    animator.set("Dead")
    animator.set("Hit")
    animator.step(5)
    assert animator.state(0) == "Death"
