"""Misuse of the Python API is refused at once, in words."""

import inspect
import warnings
from functools import cache

import numpy as np
import pytest

from blender_animator.formats import AnimatorError, load_character
from blender_animator.runtime import Animator, ClassicAnimator
from blender_animator.runtime.locomotion import Controller, Locomotion
from tests.support.shared import ROOT

WRONG = ("text", None, object(), {"a": 1}, [[1], [2, 3]], 1.5j, b"x", np.ones((5, 7)), 10**400)
RIGHT = {"name": "Speed", "dt": 0.1, "value": 1, "visible": 1, "layer": 0, "weight": 1, "function": "Player::Step"}


@cache
def model(name):
    return load_character(ROOT / "tests/released/v1/export/Models" / name)


MAKERS = {
    "Animator": lambda: Animator(model("Layered"), 2),
    "ClassicAnimator": lambda: ClassicAnimator(model("Classic"), 2),
    "Controller": lambda: Controller(None, 2),
    "Locomotion": lambda: Locomotion(model("Mover"), 2),
    "PlaybackEvents": lambda: Animator(model("Layered"), 2).step(1),
}


def bare_errors(call, right):
    """With each argument in turn of each wrong type."""
    parameters = inspect.signature(call).parameters
    needed = {name: right.get(name) for name, it in parameters.items() if it.default is it.empty}
    for name in parameters:
        for wrong in WRONG:
            try:
                call(**needed | {name: wrong})
            except AnimatorError:
                pass
            except Exception as error:
                yield f"{call.__name__}({name}={wrong!r:.12}): {error!r:.80}"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", MAKERS)
def test_a_wrong_type_never_gives_a_bare_error(kind):
    made, found, controller = MAKERS[kind](), [], Controller(None, 2)
    right = RIGHT | {"character": model("Mover"), "snapshot": controller.snapshot, "instance": 0, "sent": []}
    right |= {"state": controller.replicated_state(), "wishes": controller.move_input()}
    for name, method in inspect.getmembers(type(made), inspect.isfunction):
        if not name.startswith("_") and method.__module__.startswith("blender_animator"):
            found += bare_errors(getattr(made, name), right)
    if kind != "PlaybackEvents":
        found += bare_errors(type(made), right | {"character": model("Classic" if "Classic" in kind else "Mover")})
    assert not found, "\n".join(found)


def test_loading_refuses_a_wrong_type_as_a_type_error_too():
    with pytest.raises(TypeError, match="takes a path") as refusal:
        load_character(None)
    assert isinstance(refusal.value, AnimatorError)


@pytest.mark.parametrize("kind", list(MAKERS)[:4])
@pytest.mark.parametrize("dt", [1.7e9, 1e300, np.inf])
def test_a_huge_step_is_refused_and_changes_nothing(kind, dt):
    made = MAKERS[kind]()
    with pytest.raises(AnimatorError, match="3,600 seconds at most"):
        made.step(dt)
    assert getattr(getattr(made, "animator", made), "time", 0) == 0


def test_a_huge_speed_is_refused():
    animator = MAKERS["Animator"]()
    animator.speeds[1] = 1e12
    with pytest.raises(AnimatorError, match=r"at a speed of 1e\+12"):
        animator.step(0.01)


@pytest.mark.parametrize("kind", ["Animator", "ClassicAnimator"])
def test_a_mistyped_event_name_is_pointed_out(kind):
    animator = MAKERS[kind]()
    with pytest.warns(UserWarning, match="no event called 'Player::Stp'. It has 'Player::Step'"):
        animator.on("Player::Stp")
    with pytest.warns(UserWarning, match="'Player::Stp'"):
        animator.step(0.1).instances("Player::Stp")
    with warnings.catch_warnings(action="error"):
        animator.on("class Player::Step")
        animator.step(0.1).instances(animator.state(0))
