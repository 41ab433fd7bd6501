"""The sample's HLSL and the exported skinning.hlsl, built by Microsoft's compiler and run on Direct3D 11 under Wine."""

import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest

from blender_animator.formats import load_character
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.errors import Report
from blender_animator.model.mesh import DetailLevel, Image, Material, Mesh
from blender_animator.model.skeleton import Skeleton
from blender_animator.offline.asset import build_asset
from blender_animator.runtime import Animator
from blender_animator.sample.character import sample_character
from blender_animator.shaders.game import game_shaders
from tests.support.d3d11 import ZOOM, Job, under_wine, workplace, worlds_of
from tests.support.engine_files import export
from tests.support.faces import breather, shaped

SECONDS = 0.071
EYE, TARGET, HEIGHT = (0, 1, -6), (0, 1, 0), 720
# State, progress, Speed, x, y, z and heading: between frames, in cross-fades, and at a held end.
WALKERS = [
    ("Idle", 0.999, 0, 0, 0, 0, 0),
    ("Walk", 0.3, 1.4, 1, 2, 0.5, 1),
    ("Walk", 0.3, 4, -2, 1, 0, 2),
    ("Idle", 0.2, 1.4, 2, -1, -1, 3),
    ("Attack", 0.4, 0, -1, 0, 2, -2),
]
# Out of order by distance. The second clip0 has hidden its arm, and the last is far out of sight.
BREATHERS = [
    ("clip0", 0.1, 0, 3, 30, 0, 1),
    ("clip1", 0.4, 0, 1, 0, 0, 2),
    ("clip0", 0.7, 0, -1, 9, 1, 3),
    ("clip0", 0.2, 0, 0, 2, 0, 4),
    ("clip2", 0.3, 0, -4, 40, 0, 5),
    ("clip1", 0.0, 0, 50, 0, 0, 0),
]
ORANGE, TINT = (0.9, 0.5, 0.1, 0.4), (0.5, 1.0, 0.8, 0.5)
QUARTERS = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 128)]], np.uint8)
TO_LIGHT = (0.48, 0.6, -0.64)


def image(name, pixels, **options):
    file, picture = io.BytesIO(), PIL.Image.fromarray(np.array(pixels, np.uint8).repeat(8, 0).repeat(8, 1))
    picture.save(file, PIL.Image.registered_extensions()[name[-4:]], **options)
    return Image(name, file.getvalue())


MATERIALS = [
    Material("flat", diffuse=ORANGE),
    Material("png", image("quarters.png", QUARTERS), diffuse=TINT),
    Material("jpeg", image("grey.jpg", [[(200, 100, 50)]], quality=100)),
    Material("dds", image("blocks.dds", QUARTERS[..., :3], pixel_format="DXT1")),
    Material("lost", image("lost.png", [[(0, 0, 0)]]), diffuse=ORANGE),
    Material("glowing", diffuse=(0, 0, 0, 1), emissive=(0.1, 0.2, 0.7, 1)),
    Material("bumpy", normal_map=image("bumps.png", [[(185, 210, 207)]]), diffuse=(0.8, 0.8, 0.8, 1)),
    Material("shiny", specular_map=image("red.png", [[(255, 0, 0)]]), diffuse=(0, 0, 0, 1), specular=(1, 1, 1, 2)),
    Material("plain dds", image("plain.dds", QUARTERS)),
]


def middle_of(place):
    return np.array([place % 3 - 1, 1 - place // 3]) * 0.625


def panels(materials):
    """A square for each material, facing the camera."""
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])
    normals, tangents, weights = (np.tile(row, (4, 1)) for row in ([0, -1.0, 0], [1.0, 0, 0], [1.0, 0, 0, 0]))
    rest = normals, tangents, uvs, np.zeros((4, 4), int), weights, np.array([[0, 1, 2], [0, 2, 3]])
    meshes = tuple(
        Mesh(it.name, it.name, 0, np.insert(middle_of(place) + (uvs - 0.5) / 2, 1, 0, axis=1), *rest)
        for place, it in enumerate(materials)
    )
    skeleton = Skeleton(("root",), np.array([-1]), np.eye(4)[None])
    return Character("Panels", skeleton, meshes, tuple(materials), (Clip("Still", 30.0, skeleton.rest[None][[0, 0]]),))


def exported(character, job, **options):
    export(character, job.folder, extra_files=game_shaders(), **options)
    return job.folder / "Models" / character.name


def stepped(character, cast):
    animator = Animator(character, len(cast))
    for instance, (state, progress, speed, *position, heading) in enumerate(cast):
        animator.play(state, progress, instance)
        if speed:
            animator.set("Speed", speed, instance)
        animator.positions[instance], animator.headings[instance] = position, heading
    animator.step(SECONDS)
    return animator


def corners_of(mesh, animator, instance):
    """Positions, normals, tangents and UVs by the Python runtime, clockwise."""
    defaults = {curve.name: curve.default for curve in animator.stepper.asset.named_curves}
    mesh = shaped(mesh, {it.name: animator.curve(it.name, instance) - defaults[it.name] for it in mesh.shapes})
    palette = worlds_of(animator)[instance] @ animator.skin_matrices(instance)
    skin = np.einsum("vk,vkij->vij", mesh.weights, palette[mesh.joints])
    turned = [np.einsum("vij,vj->vi", skin[:, :3, :3], it) for it in (mesh.positions, mesh.normals, mesh.tangents)]
    vertices = np.column_stack([turned[0] + skin[:, :3, 3], *turned[1:], mesh.uvs * (1, -1) + (0, 1)])
    return vertices[mesh.triangles[:, [0, 2, 1]].ravel()]


def assert_same(found, wanted):
    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    positions, normals, tangents, uvs = np.split(wanted, [3, 6, 9], axis=1)
    worst = np.linalg.norm(found[0] - positions, axis=1).max()
    print(f"{len(positions)} corners are at most {1000 * worst:.4f} mm from the Python runtime's")
    assert worst < 2e-5
    np.testing.assert_allclose(unit(found[1]), unit(normals), atol=1e-4)
    np.testing.assert_allclose(unit(found[2]), unit(tangents), atol=1e-4)
    np.testing.assert_allclose(found[3], uvs, atol=1e-6)


def crowd_job(name, character, cast, levels):
    """`levels` lists the instances that each level of detail must draw."""
    job = Job.named(name)
    file = exported(character, job, runtime_only=True) / f"{character.name}.character"
    character = load_character(file, Report())
    animator, meshes = stepped(character, cast), [character.meshes, *(it.meshes for it in character.detail_levels)]
    draws = [(mesh, n) for own, instances in zip(meshes, levels, strict=True) for mesh in own for n in instances]
    job.wanted = np.vstack([corners_of(mesh, animator, n) for mesh, n in draws])
    job.shown = np.concatenate([np.full(mesh.triangles.size, animator.mesh_visible(mesh.name, n)) for mesh, n in draws])
    job.character(file, len(job.wanted) + 3, cast, EYE, TARGET, height=HEIGHT, seconds=SECONDS)
    return job


def classic_job(sample):
    job = Job.named("classic")
    model = exported(sample, job)
    character = build_asset(load_character(model / "Sample.mesh", Report()))  # exact, as the texture is
    job.animator, job.matrix = stepped(character, WALKERS), np.arange(16).reshape(4, 4) ** 2 / 100
    job.classic(model, next(job.folder.glob("Textures/*/*.png")), job.animator, job.matrix)
    job.wanted = np.vstack([corners_of(character.meshes[0], job.animator, n) for n in range(len(WALKERS))])
    return job


def classic_panel_job(name, material, bound):
    job = Job.named(name)
    model = exported(panels([material]), job)
    character = load_character(model / "Panels.mesh", Report())
    diffuse = character.materials[0].diffuse if bound else None
    job.classic(
        model, next(job.folder.glob("Textures/*/*.png")), Animator(character), np.diag([0.01, 0.01, 0, 1]), diffuse
    )
    return job


def panels_job():
    job = Job.named("panels")
    model = exported(panels(MATERIALS), job, runtime_only=True)
    (job.folder / "Textures/Panels/lost.png").unlink()
    (job.folder / "Textures/Panels/grey.jpg").rename(model / "grey.jpg")  # also found beside the file
    job.character(model, 6 * len(MATERIALS), [("Still", 0, 0, 0, 0, 0, 0)], (0, 0, -ZOOM), (0, 0, 0), TO_LIGHT)
    return job


@pytest.fixture(scope="module")
def jobs():
    """All in one run, since Wine takes seconds to start."""
    sample = sample_character()
    sample = replace(sample, clips=sample.clips[:5])
    coarser = DetailLevel(breather(rings=5, sides=4).meshes, 150), DetailLevel(breather(rings=4, sides=3).meshes, 60)
    jobs = SimpleNamespace(
        walkers=crowd_job("walkers", sample, WALKERS, [range(5)]),
        breathers=crowd_job("breathers", replace(breather(), detail_levels=coarser), BREATHERS, [(1, 3), (2,), (0, 4)]),
        panels=panels_job(),
        classic=classic_job(sample),
        flat=classic_panel_job("flat", MATERIALS[0], bound=True),
        unbound=classic_panel_job("unbound", MATERIALS[0], bound=False),
        mapped=classic_panel_job("mapped", MATERIALS[1], bound=True),
        mapped_unbound=classic_panel_job("mapped_unbound", MATERIALS[1], bound=False),
    )
    under_wine("wine", workplace() / "d3d11-probe.exe", *(job.folder for job in vars(jobs).values()))
    return jobs


@pytest.mark.parametrize("name", ["walkers", "breathers"])
def test_the_samples_vertices_are_the_python_runtimes(jobs, name):
    job = getattr(jobs, name)
    screen, *found = job.vertices()
    assert not screen[-3:].any(), "nothing more was drawn"
    assert_same([values[:-3] for values in found], job.wanted)

    x, depth, y = (job.wanted[job.shown, :3] - np.array(EYE)[[0, 2, 1]]).T
    np.testing.assert_allclose(screen[:-3][job.shown][:, [0, 1, 3]].T, [ZOOM * x, ZOOM * y, depth], atol=1e-3)
    assert (screen[:-3][~job.shown, 2] < 0).all(), "a hidden mesh is clipped"
    assert job.shown.all() == (name == "walkers")


def quarters_of(job, place):
    return np.array([[job.pixel(*middle_of(place) + np.array([x, y]) / 8) for x in (-1, 1)] for y in (1, -1)])


def test_the_samples_materials(jobs):
    def light(normal):
        return np.array([*[0.6 + 0.45 * np.dot(normal, TO_LIGHT) / np.linalg.norm(normal)] * 3, 1])

    front, to_eye = light((0, 0, -1)), np.array([*-middle_of(7), -ZOOM])
    half_way = TO_LIGHT + to_eye / np.linalg.norm(to_eye)
    wanted = {
        "flat": ORANGE * front,
        "png": QUARTERS / 255 * TINT * front,
        "jpeg": np.array([200, 100, 50, 255]) / 255 * front,
        "dds": np.dstack([QUARTERS[..., :3] / 255, np.ones((2, 2))]) * front,
        "lost": ORANGE * front,
        "glowing": (0.1, 0.2, 0.7, 1),
        "bumpy": (0.8, 0.8, 0.8, 1) * light((np.array([185, 210, 207]) / 127.5 - 1) * (1, 1, -1)),
    }
    for place, (name, colours) in enumerate(wanted.items()):
        np.testing.assert_allclose(quarters_of(jobs.panels, place) - colours, 0, atol=0.01, err_msg=name)
    np.testing.assert_allclose(quarters_of(jobs.panels, 8), QUARTERS / 255 * front, atol=0.01)
    highlight = 0.64 * (half_way[2] / np.linalg.norm(half_way)) ** 2
    np.testing.assert_allclose(jobs.panels.pixel(*middle_of(7)), (highlight, 0, 0, 1), atol=0.01)


def test_the_classic_shaders_vertices_are_the_python_runtimes(jobs):
    assert (jobs.classic.animator.classic_records()["next"]["clip"] >= 0).sum() == 2, "two are blending"
    screen, centimetres, *others = jobs.classic.vertices()
    assert_same([centimetres / 100, *others], jobs.classic.wanted)
    matrix = jobs.classic.matrix
    np.testing.assert_allclose(screen, centimetres[:, [0, 2, 1]] @ matrix[:3] + matrix[3], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "colours"),
    [("flat", ORANGE), ("unbound", 1), ("mapped", QUARTERS / 255 * TINT), ("mapped_unbound", QUARTERS / 255)],
)
def test_the_classic_shader_multiplies_its_map_by_b13_or_by_white(jobs, name, colours):
    unlit = np.array([0.45, 0.45, 0.45, 1])
    np.testing.assert_allclose(quarters_of(getattr(jobs, name), 0) - colours * unlit, 0, atol=0.005)
    assert not getattr(jobs, name).pixel(0, 0).any()
