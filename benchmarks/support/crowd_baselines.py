"""What the crowd renderer is measured against: the classic shader, and the same triangles unskinned.

Both keep the renderer's vertex format and fragment shader, so that only the way of posing differs.
"""

from dataclasses import replace

import numpy as np

from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.offline.mesh.weld import as_skinned, joined
from blender_animator.render import tables
from blender_animator.render.bindings import crowd_shader
from blender_animator.render.camera import Camera
from blender_animator.render.device import Device
from blender_animator.render.renderer import Crowd, CrowdRenderer
from blender_animator.shaders.sources import source_of

_REAL = crowd_shader(False, True, False)
_PLACED = """
  vec4 place = TABLE(instance_table, 3 * gl_InstanceID);
  mat4 rows = transpose(skin);
  emit_vertex(rows[0] + vec4(0, 0, 0, place.x), rows[1] + vec4(0, 0, 0, place.y), rows[2] + vec4(0, 0, 0, place.z));
}
"""
_CLASSIC = """
mat4 bone_at(int bone, float frame, float clip)
{
  ivec3 at = ivec3(4 * bone, frame, clip);
  return mat4(texelFetch(transforms, at, 0), texelFetch(transforms, at + ivec3(1, 0, 0), 0),
              texelFetch(transforms, at + ivec3(2, 0, 0), 0), texelFetch(transforms, at + ivec3(3, 0, 0), 0));
}

mat4 played(int bone, vec4 play) /* clip, frame, share of the next, weight */
{
  return (bone_at(bone, play.y, play.x) * (1.0 - play.z) + bone_at(bone, play.y + 1.0, play.x) * play.z) * play.w;
}

void main()
{
  vec4 current = TABLE(instance_table, 3 * gl_InstanceID + 1), next = TABLE(instance_table, 3 * gl_InstanceID + 2);
  ivec4 joints = vertex_joints();
  vec4 weights = vertex_weights();
  mat4 skin = mat4(0.0);
  for (int i = 0; i < 4; i++) {
    skin += weights[i] * (played(joints[i], current) + played(joints[i], next));
  }
"""


class Baselines:
    def __init__(self, device: Device, character: Character, crowd: Crowd, camera: Camera) -> None:
        """Draws the instances nearest first, as the renderer does. Their records are packed here, once."""
        renderer = CrowdRenderer(device, replace(character, detail_levels=()), Report())
        self._device, self._parts, self._count = device, renderer.levels[0], len(crowd.positions)
        stored = joined([as_skinned(mesh, character.skeleton) for mesh in character.meshes])
        self._as_stored = renderer.part_of(stored, character.materials[0])
        bake, layer = crowd.clips, crowd.samples.layers[0]
        rows = bake.first_rows[:, None] + np.minimum(np.arange(bake.frames.max()), bake.frames[:, None] - 1)
        transforms = np.ascontiguousarray(bake.skin()[rows].swapaxes(-1, -2)).reshape(*rows.shape, -1, 4)
        played, shares = bake.rows_at(layer.clips, layer.seconds)
        plays = np.dstack([layer.clips, played - bake.first_rows[layer.clips], shares, layer.weights])
        records = np.hstack([np.pad(crowd.positions, ((0, 0), (0, 1)))[:, None], plays[:, :2]])
        table, texels = tables.blank_table(self._count, 3)
        texels[:] = records[np.argsort(crowd.positions @ camera.world_to_clip[3, :3])]
        self._bindings = {
            "view": renderer.view_block(camera, camera.world_to_clip, lit=True),
            "transforms": device.table(transforms),
            "instance_table": device.table(table),
            "u_tint": (0.0, 0.0, 0.0, 0.0),
        }
        self._classic, self._unskinned = (
            replace(
                _REAL,
                vertex=source_of("table.glsl", "vertex.glsl") + start + _PLACED,
                tables=("transforms", "instance_table"),
                textures=_REAL.textures[1:],
                constants={"u_tint": "vec4"},
            )
            for start in (_CLASSIC, "void main() { const mat4 skin = mat4(1.0);")
        )

    def draw_classic(self) -> None:
        """64 fetches a vertex, on the mesh as it is stored."""
        part = self._as_stored
        self._device.draw(self._classic, part.batch, {**self._bindings, **part.surface.bindings}, self._count)

    def draw_unskinned(self) -> None:
        for part in self._parts:
            self._device.draw(self._unskinned, part.batch, {**self._bindings, **part.surface.bindings}, self._count)
