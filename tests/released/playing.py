"""Plays the fixtures' exports by fixed scripts. The same code records the traces and replays them."""

import numpy as np

from blender_animator.formats import Report, load_character
from blender_animator.runtime import Animator, ClassicAnimator
from blender_animator.runtime.locomotion import Locomotion

DT = 0.017  # no multiple of it falls on a frame or an exit time, where rounding would pick the side
ATTACHMENTS = ("Hand.R", "Head", "Foot.L")
_AXES = np.array([(0, 0, 0, 1), (0.03, 0, 0, 1), (0, 0.03, 0, 1)])  # a bone's origin, and points 3 cm along two axes

# The parameters to set before each of these steps.
CLASSIC = {25: {"Speed": 1.5}, 110: {"Weapon": 2}, 130: {"Weapon": 1}, 215: {"Speed": 0}}
LAYERED = {
    30: {"Speed": 2.9},
    60: {"Swing": True},
    85: {"Swing": True, "Pace": 0.7},
    110: {"Stance": 1},
    150: {"Side": -0.6, "Speed": 0.8},
    190: {"Stance": 3},
    200: {"Armed": False},
    290: {"Stance": 0},
}
COURSE = {
    30: {"move": (0, -1), "walk": True},
    170: {"move": (1, 0)},
    250: {"move": (0, 0)},
    340: {"move": (1, 0), "walk": False},
    430: {"move": (-1, 0), "sprint": True},
    510: {"sprint": False, "jump": True},
    580: {"move": (0, 0.8), "face": (1, 0), "crouch": True},
    650: {"move": (0, 0), "face": (0, 0), "crouch": False},
}
_KERB = np.array(
    [[(-1, -1.2, 0.2), (-1, -2.2, 0.2), (1, -2.2, 0.2)], [(-1, -1.2, 0.2), (1, -2.2, 0.2), (1, -1.2, 0.2)]]
)
_NUMBERS = ("gait", "stance", "speed", "vertical_speed", "past_speed", "future_speed", "stop_distance")
_QUERIES = (
    *("is_moving", "is_starting", "is_stopping", "is_pivoting", "should_turn_in_place", "should_spin"),
    *("just_landed_light", "just_landed_heavy"),
)


def load(folder):
    report = Report()
    character = load_character(folder, report)
    assert report.warnings == []
    return character


def contents(character):
    return {
        "name": character.name,
        "bones": list(character.skeleton.names),
        "parents": np.asarray(character.skeleton.parents).tolist(),
        "clips": [{"name": it.name, "frames": it.frames, "rate": float(it.rate)} for it in character.clips],
        "materials": [{"name": it.name, "has_image": it.diffuse_map is not None} for it in character.materials],
    }


def play_classic(character, vertices):
    return _play(Animator(character), character, vertices, CLASSIC, 280, ["Base"], records=True)


def play_as_classic_engine(character, vertices):
    return _play(ClassicAnimator(character, fps=50), character, vertices, CLASSIC, 280, ["Base"], records=True)


def play_layered(character, vertices):
    return _play(Animator(character), character, vertices, LAYERED, 350, ["Legs", "Arms", "Breath"])


def _play(animator, character, vertices, script, steps, layers, records=False):
    happenings, samples = [], []
    for step in range(steps):
        for name, value in script.get(step, {}).items():
            animator.set(name, value)
        happenings += _rows(animator.step(DT))
        if step % 14 == 13:
            sample = {
                "time": animator.time,
                "states": [str(animator.state(0, layer)) for layer in layers],
                "progress": [float(animator.progress(0, layer)) for layer in layers],
                "parameters": _parameters(animator),
                "place": animator.positions[0].tolist(),
                "heading": float(animator.headings[0]),
                "attachments": [_attachment(animator, name).tolist() for name in ATTACHMENTS],
                "skin": _skin(animator, character, vertices),
            }
            samples.append(sample | ({"record": _record(animator)} if records else {}))
    return {"happenings": happenings, "samples": samples}


def course(character):
    """Yields the Locomotion and the step's happenings after each step."""
    hero = Locomotion(character)
    assert hero.warnings == []
    hero.controller.set_collision(_KERB)
    for step in range(840):
        if step in COURSE:
            hero.controller.set_input(**COURSE[step])
        if step == 740:
            hero.animator.set("Attack")
        yield hero, hero.step(DT)


def play_course(character, vertices):
    """Leaves out what searches find, and the poses that follow from it: one near tie would change them all."""
    happenings, samples = [], []
    for step, (hero, happened) in enumerate(course(character)):
        happenings += _rows(happened)
        if step % 14 == 13:
            snapshot, match = hero.controller.snapshot, hero.match()
            sample = {
                "time": hero.animator.time,
                "states": [str(hero.animator.state(0))],
                "controller": [*snapshot.positions[0].tolist(), float(snapshot.headings[0])],
                "values": {name: float(snapshot.value(name)[0]) for name in _NUMBERS},
                "queries": [name for name in _QUERIES if snapshot.value(name)[0]],
                "parameters": _parameters(hero.animator),
            }
            if match and match.databases:
                sample |= {"row": match.row, "databases": list(match.databases), "features": list(match.costs)}
            elif match:
                sample |= {"clip": match.clip, "clip_seconds": float(match.seconds)}
            elif hero.animator.progress(0) > 0.2:  # a plain clip, after its blend
                sample["skin"] = _skin(hero.animator, character, vertices)
            samples.append(sample)
    return {"happenings": happenings, "samples": samples}


def _rows(happenings):
    return [[float(it.time), it.kind, it.name, it.layer] for it in happenings]


def _parameters(animator):
    return {name: float(animator.get(name, 0)) for name in animator.parameters}


def _skin(animator, character, vertices):
    """`vertices` are points of the skin in the bind pose, by the bone that each follows."""
    bones = [character.skeleton.names.index(name) for name in vertices]
    points = np.array([(*point, 1) for point in vertices.values()])
    return np.einsum("bij,bj->bi", animator.skin_matrices(0)[bones, :3], points).tolist()


def _attachment(animator, name):
    """Relative to the instance, so that an error in root motion doesn't count as one in the pose."""
    x, y, z = ((_AXES @ animator.bone_transform(name, 0).T)[:, :3] - animator.positions[0]).T
    cos, sin = np.cos(animator.headings[0]), np.sin(animator.headings[0])
    return np.column_stack([cos * x + sin * y, cos * y - sin * x, z])


def _record(animator):
    record = animator.classic_records()[0]
    return [[int(record[side][field]) for field in ("clip", "frame", "next_frame")] for side in ("current", "next")]


# A trace's name: the model that it plays, and how.
TRACES = {
    "classic": ("Classic", play_classic),
    "classic_engine": ("Classic", play_as_classic_engine),
    "layered": ("Layered", play_layered),
    "course": ("Mover", play_course),
}
