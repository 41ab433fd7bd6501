"""Drives a character in both runtimes at once, and makes seeded random courses for that."""

import math

import numpy as np

from blender_animator.formats import load_character
from blender_animator.model.errors import Report
from blender_animator.model.locomotion import LOCOMOTION_VALUES
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import joints_of
from tests.support import terrain
from tests.support.cpp import SWAP, Twin, near, same

XZY = SWAP[:3]


def single(values):
    """As a game would give them."""
    return np.float32(values).astype(float)


def hills(points, _instances):
    """As cpp/tests/script.c has them."""
    x, y, z = points.T
    heights = 0.2 * np.sin(x) * np.sin(y)
    normals = np.column_stack([-0.2 * np.cos(x) * np.sin(y), -0.2 * np.sin(x) * np.cos(y), np.ones(len(x))])
    return np.where(heights <= z, heights, np.nan), normals


def yard():
    """Stairs ahead, a ramp behind, walls at both sides with a corner in one, and a low roof."""
    walls = [((3, -9), (3, 9)), ((-3, -9), (-5, 0)), ((-5, 0), (-3, 9))]
    quads = [[(*a, 0), (*b, 0), (*b, 4), (*a, 4)] for a, b in walls] + [[(1, -1, 2), (3, -1, 2), (3, 1, 2), (1, 1, 2)]]
    faces = np.array(quads, float)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)
    parts = terrain.stairs(1.8, start=1.3).triangles, terrain.ramp(2, 20, 1.3).triangles * (1, -1, 1), faces
    return single(np.concatenate(parts))


def within(wanted, metres):
    """A check of the positions in a line of matrices."""

    def check(words):
        gap = np.linalg.norm(np.array(words, float).reshape(-1, 3, 4)[:, XZY, 3] - wanted, axis=1).max()
        assert gap <= metres, f"a joint is {1e3 * gap:.3f} mm away"

    return check


class IKTwin(Twin):
    def set_hills(self, on):
        self.python.set_ground(hills if on else None)
        self.script.add("ik", "hills", int(on))

    def look_at(self, instance, target, weight=1.0):
        target = None if target is None else single(target)
        self.python.look_at(target, weight, instance)
        self.script.add("ik", "look", instance, *(() if target is None else (*target[XZY], weight)))

    def set_in_air(self, instance, in_air):
        self.python.in_air[instance] = in_air
        self.script.add("ik", "air", instance, int(in_air))


class DrivenTwin(IKTwin):
    def __init__(self, script, path, count=1):
        self.script, self.locomotion = script, Locomotion(load_character(path, Report()), count)
        self.python, self.controller = self.locomotion.animator, self.locomotion.controller
        script.add("load", path)
        script.add("locomotion", count)

    def set_collision(self, triangles, path):
        self.controller.set_collision(triangles)
        triangles[..., XZY].astype("<f4").tofile(path)
        self.script.add("collision", path, 0)

    def set_input(self, instance, move=(0, 0), face=(0, 0), walk=False, sprint=False, crouch=False):
        self.controller.set_input(instance, move=move, face=face, walk=walk, sprint=sprint, crouch=crouch)
        self.script.add("input", instance, *move, *face, int(walk), int(sprint), int(crouch))

    def jump(self, instance):
        self.controller.set_input(instance, jump=True)
        self.script.add("jump", instance)

    def place(self, instance, x, y, z, heading):
        x, y, z, heading = single([x, y, z, heading])
        self.controller.positions[instance], self.controller.headings[instance] = (x, y, z), heading
        self.script.add("place", instance, x, z, y, -heading)

    def events_of(self, work):
        start, events = self.python.time, sorted(work(), key=lambda event: event.instance)
        rows = [(e.instance, e.time - start, e.kind, e.name, e.layer, e.number, e.text) for e in events]
        return same([word for row in rows for word in row])

    def step(self, dt):
        self.script.add("step", dt, check=self.events_of(lambda: self.locomotion.step(dt)))

    def follow(self, dt, position, velocity, in_air, heading, move):
        """For one instance."""
        position, velocity, heading = single(position), single(velocity), heading and float(single(heading))
        self.set_input(0, move)
        given = {"move": move, "headings": heading, "in_air": in_air}
        check = self.events_of(lambda: self.locomotion.follow(dt, position, velocity, **given))
        yaw = "" if heading is None else -heading
        self.script.add("follow", 0, dt, *position[XZY], *velocity[XZY], int(in_air), yaw, check=check)

    def compare(self, metres=1e-3):
        python, now, add = self.python, self.controller.snapshot, self.script.add
        joints, (places, headings) = joints_of(self.locomotion), now.trajectory.at([-0.45, 0.45])
        path = np.concatenate([places[..., XZY], -headings[..., None]], axis=-1).reshape(python.count, -1)
        vectors = (own[:, XZY] for own in (self.controller.positions, now.velocities, now.stop_positions))
        numbers = np.column_stack([*(now.value(value.name) for value in LOCOMOTION_VALUES), *vectors, path])
        layers = [(python.state(layer=it.name), python.progress(layer=it.name)) for it in self.graph.layers]
        for n in range(python.count):
            match = self.locomotion.match(n)
            playing = [match.clip, match.seconds, int(match.mirrored), match.row] if match else ["", 0, 0, None]
            playing[3] = -1 if playing[3] is None else playing[3]
            add("snapshot", n, check=same([*playing, *numbers[n].tolist()], 1e-5))
            add("states", n, check=same([own[n].item() for layer in layers for own in layer]))
            add("bones", n, check=within(joints[n], metres))
            add("values", n, check=near([python.get(name, n) for name in python.parameters], 1e-6))


def random_input(rng):
    """Most often a keyboard's, whose round numbers make ties."""

    def way():
        if rng.random() < 0.6:
            return rng.choice([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
        angle, tilt = rng.choice([rng.uniform(-4, 4), 0]), rng.choice([1, 1, 0.9, 0.7, rng.random()])
        return tilt * math.sin(angle), -tilt * math.cos(angle)

    flags = {name: rng.random() < share for name, share in (("walk", 0.45), ("sprint", 0.15), ("crouch", 0.08))}
    return {"move": way() if rng.random() < 0.7 else (0, 0), "face": way() if rng.random() < 0.25 else (0, 0), **flags}


def random_course(twin, rng, seconds=10.0, steps=(1 / 60,), every=12):
    time, tick, changes = 0.0, 0, [0.0] * twin.python.count
    while time < seconds:
        for instance in (n for n, due in enumerate(changes) if due <= time):
            changes[instance] = time + rng.choice([0.1, 0.5, 1, 1.5, 2.5])
            twin.set_input(instance, **random_input(rng))
            if (choice := rng.random()) < 0.15:
                twin.jump(instance)
            elif choice < 0.3 and twin.python.ik and twin.python.ik.look:
                twin.look_at(instance, rng.choice([None, [rng.uniform(-5, 5) for _ in "xyz"]]), rng.choice([1, 0.5]))
            elif choice < 0.33:
                twin.place(instance, rng.uniform(-1, 0.5), rng.uniform(-1, 1), 0, rng.uniform(-3, 3))
        twin.script.where = f"{twin.script.where.partition(' at ')[0]} at {time:.3f} s"
        twin.step(dt := rng.choice(steps))
        time, tick = time + dt, tick + 1
        if tick % every == 0:
            twin.compare()
