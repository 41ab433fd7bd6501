"""Seeded random courses through both runtimes, by the C API."""

import math
import random
from functools import cache

import numpy as np
import pytest

from blender_animator.runtime.locomotion import Controller, MoveInput, ReplicatedState
from tests.cpp.movers import file_of, mover
from tests.support.cpp import RUNNABLE, Script, near, run
from tests.support.cpp_locomotion import DrivenTwin, IKTwin, hills, random_course, random_input, single, yard


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("movers")


@cache
def courses(folder):
    script = Script()
    for seed, (name, walled, steps) in enumerate(
        [("captured", False, [1 / 60]), ("pack", True, [1 / 30]), ("mixed", False, [1 / 120, 1 / 30, 0.05, 0])]
    ):
        script.where, twin = name, DrivenTwin(script, file_of(name, folder), 6)
        if walled:
            twin.set_collision(yard(), folder / "yard.bin")
        elif name == "mixed":
            twin.set_hills(True)
        random_course(twin, random.Random(seed), steps=steps, every=25)
    return script


@pytest.mark.parametrize("build", RUNNABLE)
def test_random_courses_play_alike_for_ten_seconds(build, folder):
    courses(folder).run(build)


def test_a_games_own_physics_drives_both_alike(folder):
    twin, position = DrivenTwin(script := Script(), file_of("pack", folder)), np.zeros(3)
    twin.set_hills(True)
    for tick in range(150):
        time, in_air = tick / 30, 70 < tick < 85
        move = single([math.sin(time), -math.cos(time)]) * (0.99 * (tick < 120))
        velocity = np.append(2.3 * move * min(time, 1), 0)
        position = position + velocity / 30 + (40 * (tick == 50), 0, 0)
        position[2] = hills(position[None] + (0, 0, 9), None)[0][0] + 0.4 * in_air
        twin.follow(1 / 30, position, velocity, in_air, 0.8 * time if tick > 95 else None, move)
        if tick % 10 == 0:
            twin.compare()
    script.run("sanitized")


def test_a_plain_crowd_stands_on_the_ground_and_looks_about(folder):
    """There are more than one query takes."""
    twin, rng = IKTwin(script := Script(), file_of("mixed", folder), 35), random.Random(0)
    for instance in range(35):
        twin.play(instance, twin.graph.layers[0].name, rng.choice(["WalkForward", "Go", "RunForward"]), rng.random())
    twin.look_at(3, (2, -1, 1), 0.5)
    for tick in range(40):
        for instance in range(35):
            x, y = single([instance, -tick / 25])
            twin.place(instance, x, y, single(0.2 * math.sin(x) * math.sin(y)), 0.25)
        twin.set_hills(2 < tick < 35)
        twin.set_in_air(5, 10 < tick < 20)
        twin.step(1 / 30)
        if tick % 13 == 0:
            twin.compare("Toe.L", 2e-4)
    script.run("gcc")


def test_the_messages_are_those_of_the_python_runtime(folder):
    """Instance 0 is the owner, 1 the authority, which lags five steps behind, and 2 an observer."""
    twin, rng, sent = DrivenTwin(script := Script(), file_of("pack", folder), 3), random.Random(4), []
    controller = twin.controller
    for tick in range(90):
        if tick % 12 == 0:
            twin.set_input(0, **random_input(rng))
            twin.jump(0)
        sent.append(controller.move_input(0).to_bytes())
        script.add("net-input", 0, check=lambda words, wanted=sent[-1]: np.testing.assert_equal(words, [wanted.hex()]))
        if tick >= 5:
            controller.apply_move_input(MoveInput.from_bytes(sent[-6]), 1)
            script.add("net-apply", 1, sent[-6].hex())
        twin.step(1 / 30)
        if tick % 9 == 8:
            data = controller.replicated_state(1).to_bytes()
            close = near(np.frombuffer(data[7:], "<f4"), 1e-5)

            def check(words, data=data, close=close):
                assert words[0][:14] == data[:7].hex()
                close(np.frombuffer(bytes.fromhex(words[0][14:]), "<f4"))

            script.add("net-state", 1, check=check)
            state = ReplicatedState.from_bytes(data)
            controller.follow(state, 2)
            script.add("net-follow", 2, data.hex())
            controller.reconcile(state, [(MoveInput.from_bytes(each), 1 / 30) for each in sent[-8:]], 0)
            script.add("net-reconcile", 0, data.hex(), *(word for each in sent[-8:] for word in (each.hex(), 1 / 30)))
        elif tick % 9 == 1:
            twin.compare()
    good = Controller(mover("pack")).replicated_state().to_bytes()
    for bad in (b"\2" + good[1:], good[:2] + b"\3" + good[3:], good[:-4] + b"\xff" * 4):
        script.add("net-follow", 2, bad.hex(), outcome="refused")
    script.run("sanitized")


def test_jobs_rollback_reload_and_memory(folder):
    files = [file_of(name, folder) for name in ("pack", "mixed")]
    assert run("sanitized", "animator-locomotion", *files).stdout == "Checked 2 files.\n"
