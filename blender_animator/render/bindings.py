"""What each shader binds. The files declare nothing, so every back end builds its declarations from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from ..shaders.sources import source_of

Names = tuple[str, ...]

GROUP = (16, 8)  # a compute work group: bones by instances; Vulkan promises no more than 128 threads

# Uniform blocks, by instance name: the struct's name and its members.
BLOCKS = {
    "view": ("CrowdView", "mat4 world_to_clip; vec4 eye; vec4 light;"),
    "surface": ("CrowdSurface", "vec4 diffuse; vec4 specular; vec4 emissive;"),
}
VERTEX = ("position_normal", "uv_near_bones", "far_bones_tangent")
ATTRIBUTES = {**dict.fromkeys(VERTEX, 4), "uv": 2}  # floats a vertex
RESULT_IMAGE = "result_image"  # the RGBA32F image that a compute shader writes
COLOR_OUTPUT = "out_color"


@dataclass(frozen=True, eq=False)
class Shader:
    """Source text with its bindings. Types are GLSL's. It is either a compute shader or a vertex and fragment pair."""

    compute: str = ""
    vertex: str = ""
    fragment: str = ""
    constants: Mapping[str, str] = field(default_factory=dict)  # 128 bytes at most, as Vulkan promises no more
    tables: tuple[str, ...] = ()  # sampler2DArray
    textures: tuple[str, ...] = ()  # sampler2D
    blocks: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    varyings: Mapping[str, str] = field(default_factory=dict)
    defines: tuple[str, ...] = ()


def _pose_shader(files: Names, tables: Names, counts: Names = (), textures: Names = ()) -> Shader:
    return Shader(
        compute=source_of("table.glsl", "pose_common.glsl", *files),
        constants=dict.fromkeys(("u_first", "u_start", "u_end", "u_listed", "u_stride", *counts), "int"),
        tables=("play_table", "bone_table", *tables),
        textures=textures,
    )


# Blender refuses to bind what a shader doesn't read.
_PLAYED, _PLACED = ("layer_table", "clip_table", "explicit_table"), ("place_table", "skeleton_table")
POSE_MATRIX = _pose_shader(
    ("pose_samples.glsl", "pose_placing.glsl", "pose_matrix.comp.glsl"),
    ("skin_table", *_PLAYED, *_PLACED),
    ("u_bones", "u_slot"),
)
POSE_LOCAL = _pose_shader(
    ("pose_samples.glsl", "pose_local.comp.glsl"), ("key_table", *_PLAYED), ("u_bones", "u_slot", "u_layers")
)
POSE_HIERARCHY = _pose_shader(("pose_placing.glsl", "pose_hierarchy.comp.glsl"), _PLACED, (), ("local_matrices",))
TEXTURE_VIEW = Shader(
    vertex=source_of("texture_view.vert.glsl"),
    fragment=source_of("table.glsl", "texture_view.frag.glsl"),
    constants={"u_rectangle": "vec4", "u_first": "int", "u_frames": "int", "u_bones": "int", "u_playhead": "float"},
    tables=("skin_table",),
    attributes=("uv",),
    varyings={"v_uv": "vec2"},
)


@cache
def crowd_shader(
    cut_out: bool,
    normal_map: bool,
    show_weights: bool,
    curves: bool = False,
    four_bones: bool = True,
    vertex_light: bool = False,
) -> Shader:
    """Each feature is compiled in only where it is used: `discard` alone turns off a GPU's early depth writes."""
    features = {"CUT_OUT": cut_out, "NORMAL_MAP": normal_map, "SHOW_WEIGHTS": show_weights, "CURVES": curves}
    features |= {"FOUR_BONES": four_bones, "VERTEX_LIGHT": vertex_light}
    counts = ["u_first", *["u_bone"] * show_weights, *["u_instance", "u_curves", "u_vertices", "u_visibility"] * curves]
    varyings = {"v_uv": "vec2"} | ({"v_light": "vec2"} if vertex_light else {"v_position": "vec3", "v_normal": "vec3"})
    varyings |= {name: "vec3" for name, used in (("v_tangent", normal_map), ("v_color", show_weights)) if used}
    return Shader(
        vertex=source_of(
            "table.glsl", "shapes.glsl", *["lighting.glsl"] * vertex_light, "vertex.glsl", "crowd.vert.glsl"
        ),
        fragment=source_of("lighting.glsl", "crowd.frag.glsl"),
        constants={"u_tint": "vec4"} | dict.fromkeys(counts, "int"),
        tables=("curve_table", "shape_table") if curves else (),
        textures=("palette", "diffuse_map", "specular_map", *(("normal_map",) if normal_map else ())),
        blocks=("view", "surface"),
        attributes=VERTEX if four_bones or normal_map else VERTEX[:2],
        varyings=varyings,
        defines=tuple(name for name, used in features.items() if used),
    )
