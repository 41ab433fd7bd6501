from dataclasses import replace

import numpy as np
import pytest

from blender_animator.model.errors import AnimatorError
from blender_animator.runtime.locomotion import Controller, ReplicatedState, Wishes

DT = 1 / 30
INPUTS = {
    0: {"move": (0, -1), "walk": True},
    15: {"sprint": True},
    30: {"move": (1, 0), "jump": True},
    65: {"move": (0, 0), "sprint": False, "crouch": True},
}


@pytest.mark.parametrize(("delay", "every"), [(1, 1), (6, 3)])
def test_owner_authority_and_observer_converge(delay, every):
    owner, authority, observer = Controller(), Controller(), Controller()
    sent, upward, downward, seen = [], {}, {}, set()
    for tick in range(130):
        owner.set_input(**INPUTS.get(tick, {}))
        sent.append((owner.wishes(), DT))
        upward[tick + delay] = sent[-1][0].to_bytes()
        owner.step(DT)
        assert tick > 0 or owner.snapshot.speeds[0] > 0 == authority.snapshot.speeds[0]
        if tick == 20:
            authority.positions += (0.5, 0, 0)  # a shove that the owner couldn't predict
        if tick in upward:
            authority.apply_wishes(Wishes.from_bytes(upward[tick]))
            authority.step(DT)
            if tick % every == 0:
                downward[tick + delay] = authority.replicated_state().to_bytes()
        if tick in downward:
            state = ReplicatedState.from_bytes(downward[tick])
            sent = [entry for entry in sent if entry[0].sequence > state.sequence]
            before = owner.positions.copy()
            owner.reconcile(state, sent)
            assert 20 < tick <= 20 + delay + every or owner.positions == pytest.approx(before, abs=1e-4)
            observer.follow(state)
        snapshot = observer.step(DT)
        seen |= {("gait", snapshot.gaits[0]), ("landed", snapshot.value("just_landed_light")[0])}
    assert {("gait", 0), ("gait", 2), ("landed", True)} <= seen
    assert np.linalg.norm(authority.positions) > 5
    for side in (owner, observer):
        assert side.positions == pytest.approx(authority.positions, abs=1e-4)
        assert side.headings == pytest.approx(authority.headings, abs=1e-3)
        assert side.snapshot.crouching[0] and side.snapshot.gaits[0] == 1
    assert observer.snapshot.landing_velocities == pytest.approx(authority.snapshot.landing_velocities, abs=1e-4)


def test_the_authority_decides_the_speed():
    authority = Controller()
    authority.apply_wishes(replace(Controller().wishes(), move=(50.0, 0.0), walk=True, sprint=True))
    assert authority.step(5).speeds[0] == pytest.approx(8)


def test_messages_are_small_and_damage_is_refused():
    wishes, state = Controller().wishes(), Controller().replicated_state()
    assert (len(wishes.to_bytes()), len(state.to_bytes())) == (22, 63)
    for data, message in (
        (wishes.to_bytes()[:-1], "22 bytes"),
        (b"\x02" + wishes.to_bytes()[1:], "newer"),
        (replace(wishes, move=(np.nan, 0)).to_bytes(), "NaN"),
    ):
        with pytest.raises(AnimatorError, match=message):
            Wishes.from_bytes(data)
