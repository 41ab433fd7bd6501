from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.support.locomotion_measures import stopping_graph
from blender_animator.model.errors import AnimatorError, Report
from blender_animator.model.graph import (
    BlendChild,
    BlendTree,
    ClipMotion,
    Condition,
    DistanceMode,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    ParameterKind,
    State,
    Transition,
)
from blender_animator.offline.asset import build_asset
from blender_animator.offline.locomotion.setup import with_foot_ik
from blender_animator.runtime import Animator
from blender_animator.runtime.locomotion import Controller, Locomotion
from tests.support import terrain
from tests.support.ik_rigs import on_ik_controls, with_soft_ankles
from tests.support.locomotion import bare, edited, walker
from tests.support.soles import DT, measured, walk_over

HILLS = {"ramp": terrain.ramp(1.2, start=0.63, top=0.9), "stairs": terrain.stairs(1.2, start=0.63, top=0.9)}
WALK = 1.4  # m/s, the sample's
CLIPS = ("Idle", "Walk", "Run")  # made in place


@cache
def plain(ik_controls=False):
    """Idle, and a blend tree that a trigger leads to. There is no controller."""
    tree = BlendTree(("pace",), (BlendChild(ClipMotion("Walk"), (0, 0)), BlendChild(ClipMotion("Run"), (1, 0))))
    go = Transition("go", "idle", "move", (Condition("go"),), has_exit_time=False, duration=0.25)
    layer = Layer(
        "base", "Base", (State("idle", "Idle", ClipMotion("Idle")), State("move", "Move", tree)), (go,), "idle"
    )
    parameters = Parameter("go", "Go", ParameterKind.TRIGGER), Parameter("pace", "Pace", ParameterKind.FLOAT)
    character = replace(bare(*CLIPS), graph=Graph((layer,), parameters))
    return build_asset(with_foot_ik(on_ik_controls(character) if ik_controls else character, Report()))


def carried(character, hill, seconds, speed=WALK, query=True):
    """A game moves it along the terrain, and sets it walking."""
    animator = Animator(character)
    animator.set_ground(hill.query if query else None)

    def steps():
        yield animator.step(DT)
        animator.set("Go")
        for tick in range(round(seconds / DT)):
            animator.positions[0, 1] -= speed * DT * min(tick * DT / 0.25, 1)
            animator.positions[0, 2] = hill.height(animator.positions[0])
            yield animator.step(DT)

    return measured(character, animator, hill, steps())


def slides(walk, character):
    toes = walk.joints[:, character.asset.ik.body.toes, :2]
    return np.linalg.norm(np.diff(toes, axis=0), axis=-1)[walk.planted[1:] & walk.planted[:-1]] / DT


def assert_meets_the_ground(walk, character):
    assert walk.positions[:, 2].max() > 0.6 and walk.positions[-1, 2] < 1e-6
    assert walk.planted.mean() > 0.25
    assert (np.abs(walk.gaps[walk.planted]) < 0.02).mean() > 0.97
    assert np.abs(np.diff(walk.joints[:, character.asset.ik.body.hips, 2])).max() < 0.06


@pytest.mark.parametrize("hill", HILLS)
def test_matched_feet_meet_the_collision_triangles(hill):
    assert_meets_the_ground(walk_over(walker(), HILLS[hill], 4.2, walk=True), walker())


@pytest.mark.parametrize(("hill", "ik_controls"), [("ramp", False), ("stairs", False), ("stairs", True)])
def test_a_blend_tree_meets_the_games_ground(hill, ik_controls):
    assert_meets_the_ground(carried(plain(ik_controls), HILLS[hill], 3.2), plain(ik_controls))


@pytest.mark.parametrize("walk", [True, False])
def test_a_foot_finds_its_tread_before_it_lands(walk):
    level = walk_over(walker(), terrain.level(), 4.2, walk=walk)
    still, toes = level.still, walker().asset.ik.body.toes
    assert still.mean() > 0.2
    stairs = walk_over(walker(), terrain.stairs(1.2, start=0.78, top=0.9), 4.2, walk=walk)
    assert stairs.positions[:, :2] == pytest.approx(level.positions[:, :2])  # the second riser is no wall
    sloping = (stairs.joints[:, toes, 1] < -0.78) & (stairs.joints[:, toes, 1] > -4.1)
    assert np.abs(stairs.gaps[stairs.planted & sloping]).max() < 0.02
    assert (np.abs(stairs.gaps[still & sloping]) < 0.02).mean() > 0.99  # a heel may reach a lower step a tick late
    assert stairs.gaps[sloping].min() > -0.03  # nor does a swinging foot go through a step
    slides = np.diff((stairs.joints - level.joints)[:, toes, :2], axis=0)[still[1:] & still[:-1]]
    assert np.abs(slides).mean() < 0.001


def test_skin_that_partly_follows_the_shin_meets_the_ground_too():
    character = build_asset(with_soft_ankles(plain()))
    walk = carried(character, terrain.ramp(4, start=0), 1.8)
    assert walk.planted[40:].mean() > 0.25
    assert np.abs(walk.gaps[40:][walk.planted[40:]]).max() < 0.003


def test_a_foot_that_is_longer_than_the_tread_comes_to_rest():
    hill, animator = terrain.stairs(3, rise=0.09, tread=0.15, start=-1.5), Animator(plain(), 5)
    animator.positions[:, 1] = 0.013 + 0.03 * np.arange(5)
    animator.positions[:, 2] = hill.height(animator.positions)
    animator.set_ground(hill.query)
    toes = []
    for _ in range(50):
        animator.step(DT)
        toes.append(animator.bone_transform("Toe.L")[:, :3, 3])
    assert np.abs(np.diff(toes[30:], axis=0)).max() < 1e-3


def test_a_swing_is_the_way_that_the_toe_has_left():
    walk, ik = carried(plain(), terrain.level(), 2.5, query=False), plain().asset.ik
    landings = walk.joints[1:, ik.body.toes[0], 1][walk.planted[1:, 0] & ~walk.planted[:-1, 0]]
    rows = plain().asset.animation.rows_of([clip.name for clip in plain().asset.animation.clips].index("Walk"))
    assert ik.swings[rows].max(axis=0) == pytest.approx(landings[-2] - landings[-1], rel=0.05)
    assert not ik.swings[ik.contacts >= 0.5].any()


def test_without_a_ground_the_same_walk_misses_it():
    walk = carried(plain(), HILLS["stairs"], 1.5, query=False)
    assert np.abs(walk.gaps[walk.planted]).max() > 0.1


@pytest.mark.parametrize("heading", [0.0, 1.0, np.pi])
def test_standing_feet_lie_along_a_slope_and_the_hips_drop(heading):
    hill, animator = terrain.ramp(10, start=-5), Animator(plain(), 2)
    animator.positions, animator.headings = (0, 0, hill.height(np.zeros(3))), heading
    animator.set_ground(hill.query)
    animator.in_air = False, True
    for _ in range(30):
        animator.step(DT)
    for foot in ("Foot.L", "Foot.R"):
        fitted, level = animator.bone_transform(foot)[:, :3, :3]
        assert fitted @ level[2] == pytest.approx([0, 0.5, 0.75**0.5], abs=0.01)
    drop = np.diff(animator.bone_transform("Hips")[:, 2, 3])[0]
    assert drop > 0.02 if heading == 1 else drop > -1e-6


def test_level_ground_changes_nothing():
    walks = [carried(plain(), terrain.level(), 1, query=query) for query in (True, False)]
    assert np.abs(walks[0].joints - walks[1].joints).max() < 1e-5


def test_feet_are_locked_in_plain_states_and_across_a_transition():
    unlocked = edited(plain(), ik={"lock_all_states": False})
    locked, loose = (slides(carried(it, terrain.level(), 2, 0.8 * WALK, False), it) for it in (plain(), unlocked))
    assert loose.mean() > 0.15 * WALK and locked.mean() < 0.25 * loose.mean()


def test_a_walk_on_the_spot_is_not_locked():
    unlocked = edited(plain(), ik={"lock_all_states": False})
    walks = [carried(it, terrain.level(), 2, 0, False) for it in (plain(), unlocked)]
    assert np.abs(walks[0].joints - walks[1].joints)[-30:, plain().asset.ik.body.toes, :2].max() < 1e-3


def test_a_teleport_leaves_the_pose_alone():
    animators = Animator(plain()), Animator(plain())
    for tick in range(10):
        animators[0].positions[0, 0] = 50 * (tick > 4)
        for animator in animators:
            animator.step(DT)
    assert np.abs(animators[0].skin_matrices() - animators[1].skin_matrices()).max() < 1e-9


def test_the_query_is_asked_once_a_step_for_the_whole_crowd_and_may_find_nothing():
    calls, hero = [], Locomotion(walker(), 3)
    hero.controller.positions = [(0, 0, 0), (5, 0, 0), (10, 0, 0)]
    hero.controller.set_collision(terrain.level().triangles)

    def query(points, instances):
        calls.append(np.abs(points[:, 0] - 5 * instances).max())
        return np.choose(instances, [0.1, np.nan, -5.0]), (0, 0, 1)

    hero.animator.set_ground(query)
    for _ in range(40):
        hero.step(DT)
    assert len(calls) == 40 and max(calls) < 0.5
    toes = hero.animator.bone_transform("Toe.L")[:, 2, 3]
    assert toes - toes[2] == pytest.approx([0.1, 0, 0], abs=0.01)


def test_the_triangles_answer_as_their_formula_does():
    controller, points = Controller(), np.random.default_rng(0).uniform((-1, -4, 0.1), (1, 0, 1), (200, 3))
    for hill in HILLS.values():
        controller.set_collision(hill.triangles, floor=None)
        (heights, normals), expected = controller.ground(points), hill.query(points, None)
        assert heights == pytest.approx(expected[0], nan_ok=True, abs=1e-6) and np.isnan(heights).any()
        assert normals[~np.isnan(heights)] == pytest.approx(expected[1][~np.isnan(heights)], abs=1e-5)


def test_wrong_use_is_refused_with_its_cause():
    animator = Animator(plain())
    with pytest.raises(AnimatorError, match="function of"):
        animator.set_ground([1, 2])
    animator.set_ground(lambda points, _instances: points[:, 2])
    with pytest.raises(AnimatorError, match="must return heights"):
        animator.step(DT)
    with pytest.raises(AnimatorError, match="--foot-ik"):
        Animator(build_asset(bare("Idle"))).set_ground(terrain.level().query)
    with pytest.raises(AnimatorError, match="chest that carries the head"):
        edited(plain(), ik={"chest": "Hand.L"})


def footsteps(walk):
    return [event for event in walk.events if event.name == "Character::Footstep"]


def distance_matched():
    state = State("walk", "Walk", DistanceMotion(ClipMotion("WalkForward"), DistanceMode.ADVANCE))
    return build_asset(
        replace(walker("Idle", "WalkForward"), graph=Graph((Layer("base", "Base", (state,), (), "walk"),)))
    )


@pytest.mark.parametrize("make", [plain, walker, distance_matched])
def test_each_footstep_fires_once_with_its_foot(make):
    level, character = terrain.level(), make()
    walk = (
        carried(character, level, 3, query=False) if character is plain() else walk_over(character, level, 3, walk=True)
    )
    steps, toes = footsteps(walk), walk.joints[:, character.asset.ik.body.toes]
    assert 4 <= len(steps) <= 7 and np.abs(np.diff([step.number for step in steps])).min() == 1
    for step in steps:
        tick, side = min(round(step.time / DT), len(toes) - 1), ("left", "right").index(step.text)
        assert step.number == side and toes[tick, side, 1] < toes[tick, 1 - side, 1]  # it is the one in front
        assert abs(walk.gaps[tick, side]) < 0.02


def test_a_distance_matched_stop_has_its_last_footsteps():
    character = walker("Idle", "WalkForward", "WalkStart", "WalkStop")
    (layer,) = (graph := stopping_graph("WalkStop")).layers
    layer = replace(layer, states=(replace(layer.states[0], motion=MatchingMotion()), layer.states[1]))
    hero = Locomotion(
        build_asset(
            replace(
                edited(character, movement={"braking": 1.0, "braking_friction": 0.0}),
                graph=replace(graph, layers=(layer,)),
            )
        )
    )

    def steps():
        for tick in range(240):
            hero.controller.set_input(move=(0, -1.0 * (tick < 90)), walk=True)
            yield hero.step(DT)

    walk = measured(character, hero.animator, terrain.level(), steps())
    late = [step for step in footsteps(walk) if step.time > 1.6]
    assert hero.match().clip == "WalkStop" and 1 <= len(late) <= 4 and late[-1].time < 3.5
    for step in late:
        tick, side = round(step.time / DT), int(step.number)
        assert walk.still[tick : tick + 6, side].any() and not walk.still[tick - 8, side]


def test_standing_and_flying_make_no_footsteps_and_a_landing_makes_two():
    animator, feet = Animator(plain()), []
    animator.on("Character::Footstep", whole_event=True)(lambda event: feet.append(event.text))
    for in_air in (False, True, False):
        assert feet == []
        animator.in_air = in_air
        for _ in range(20):
            animator.step(DT)
    assert feet == ["left", "right"]


def facing(animator, bone):
    """The rest pose faces -Y."""
    matrices = animator.bone_transform(bone) @ plain().skeleton.inverse_bind[plain().skeleton.index(bone)]
    return -matrices[:, :3, 1]


def test_the_head_turns_to_its_target_and_the_chest_goes_part_of_the_way():
    animator, targets = Animator(plain(), 4), np.array([(3, 2, 2.5), (3, 2, 2.5), (-5, 1, 1.6)])
    animator.headings = np.pi / 2
    animator.look_at(targets, (1, 0.5, 1), [0, 1, 2])
    turns = []
    for _ in range(70):
        animator.step(DT)
        turns.append(facing(animator, "Head"))
    heads, chests = facing(animator, "Head"), facing(animator, "Chest")
    toward = targets[0] - animator.bone_transform("Head", 0)[:3, 3]
    assert heads[0] == pytest.approx(toward / np.linalg.norm(toward), abs=0.01)
    head, chest = (np.arctan2(ways[:, 1], ways[:, 0]) for ways in (heads, chests))
    assert head[1] - head[3] == pytest.approx((head[0] - head[3]) / 2, abs=0.02)
    assert chest[0] - chest[3] == pytest.approx(0.35 * (head[0] - head[3]), abs=0.03)
    assert head[2] == pytest.approx(1.4, abs=0.01)  # the limit
    assert np.linalg.norm(np.diff(turns, axis=0), axis=-1).max() < 0.1
    animator.look_at(None)
    animator.step(3)
    assert np.ptp(facing(animator, "Head"), axis=0).max() < 1e-6


def test_a_game_with_its_own_physics_and_speed_gets_a_walk_that_keeps_up():
    hero, hill, speed = Locomotion(walker()), HILLS["stairs"], 1.3  # without `walk`, the set would ask for a run
    hero.animator.set_ground(hill.query)

    def steps():
        place = np.zeros(3)
        yield hero.follow(0, place, (0, 0, 0))
        for _ in range(200):
            place[1] -= speed * DT
            place[2] = hill.height(place)
            yield hero.follow(DT, place, (0, -speed, 0), move=(0, -1))
            assert hero.animator.positions[0] == pytest.approx(place)

    walk = measured(walker(), hero.animator, hill, steps())
    assert hero.controller.snapshot.value("future_speed")[0] == pytest.approx(speed, abs=0.01)
    assert hero.match().clip.startswith("Walk") and len(footsteps(walk)) >= 4
    assert np.median(slides(walk, walker())) < 0.05 * speed
    assert (np.abs(walk.gaps[walk.planted]) < 0.02).mean() > 0.95


def test_following_a_controller_gives_its_values():
    controller, hero = Controller(walker()), Locomotion(walker())
    for tick in range(100):
        move = (1, 0) if tick < 30 else (0, 0)
        controller.set_input(move=move, jump=tick == 35)
        now = controller.step(DT)
        hero.follow(DT, now.positions, now.velocities, move=move, in_air=now.in_air)
        followed = hero.controller.snapshot
        assert np.abs(followed.trajectory.positions - now.trajectory.positions).max() < 1e-6
        assert followed.headings == pytest.approx(now.headings)
        for name in ("is_starting", "is_stopping", "just_landed_light", "movement_mode", "stop_distance"):
            assert followed.value(name) == pytest.approx(now.value(name))
    assert now.landing_velocities[0, 2] < 0 and not now.in_air[0]
