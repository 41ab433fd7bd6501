"""What a previewed character looks at, and the ground under one that no controller moves."""

import numpy as np
from bpy.types import Object

from ..model.locomotion import LocomotionSet
from ..runtime.ik.placement import GroundQuery
from ..runtime.locomotion.movement.collision import World
from ..scene.properties.locomotion.settings import locomotion_settings
from ..scene.read.world import in_scene, obstacle_triangles
from .player import Playback


class Surroundings:
    def __init__(self) -> None:
        self._ground: GroundQuery | None = None
        self._read_for: object = None  # the settings that the ground was read with

    def follow(self, playback: Playback, rig: Object, scene_changed: bool) -> None:
        animator, settings = playback.animator, locomotion_settings(rig).preview
        if not animator.ik:
            return
        if animator.ik.look:
            target = settings.look_target
            animator.look_at(np.array(target.matrix_world.translation) if in_scene(target) else None)
        if playback.driver:  # its controller has the collision objects
            return
        movement = (playback.character.locomotion or LocomotionSet()).movement
        if scene_changed or self._read_for is not movement:
            triangles, floor = obstacle_triangles(rig), settings.floor if settings.use_floor else -np.inf
            self._ground = World(triangles, floor, movement).ground if len(triangles) else None
            self._read_for = movement
        animator.set_ground(self._ground)
