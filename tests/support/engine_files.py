"""Engine files packed and unpacked by hand, and small characters to export. It shares no code with the readers."""

import struct
from xml.etree import ElementTree

import numpy as np

from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.errors import Report
from blender_animator.model.mesh import Material
from tests.support.figures import random_poses, skeleton, tube


def text(name):
    data = name if isinstance(name, bytes) else name.encode()
    return struct.pack("<I", len(data)) + data


def floats(values):
    return np.asarray(values, "<f4").tobytes()


def bone(name, parent, at=(0, 0, 0), scale=1.0):
    bind = np.diag([scale, scale, scale, 1.0])
    bind[3, :3] = at
    return name, parent, bind


BONES = (bone("RootNode", -1), bone("Hips", -1, (0, 100, 0)), bone("Hand", 1, (50, 100, 0)))


def triangle(joints=(2, 0, 0, 0), weights=(1, 0, 0, 0)):
    """At the character's left hand, facing forward."""
    corners = [((50, 100, 0), (0, 1)), ((50, 110, 0), (0, 0.25)), ((60, 100, 0), (1, 1))]
    return np.array([[*point, *uv, 0, 0, -1, 1, 0, 0, *joints, *weights] for point, uv in corners], np.float32)


def mesh_file(bones=BONES, vertices=None, indices=(0, 1, 2), on=0, dialect="standard", material="Skin"):
    vertices = triangle() if vertices is None else vertices
    data = struct.pack("<I", len(bones))
    for place, (name, parent, bind) in enumerate(bones):
        index = struct.pack("<i", place or -1)
        data += (text(name) + index if dialect == "name-first" else index + text(name)) + struct.pack("<i", parent)
        data += floats(bind)
    data += struct.pack("<I", 1) + (b"" if dialect == "parts" else text("Body")) + struct.pack("<i", on)
    data += b"" if dialect.startswith("parts") else text(material)
    data += (
        struct.pack("<I", len(vertices))
        + floats(vertices)
        + struct.pack(f"<{len(indices) + 1}I", len(indices), *indices)
    )
    if dialect.startswith("parts"):
        data += struct.pack("<I", 1) + text(material) + struct.pack("<4I", 0, len(vertices), 0, len(indices))
    return data + (floats([50, 100, 0, 60, 110, 0]) if dialect == "aabb" else b"")


def key(at=(0, 0, 0), turn=(0, 0, 0, 1), scale=(1, 1, 1)):
    return (0, *scale, *turn, *at)


TRACKS = {"Hips": [key((0, 100, 0)), key((0, 100, -20))], "Hand": [key((50, 0, 0))] * 2}


def clip_file(tracks=TRACKS, name="mixamo.com", rate=30, frames=None, dialect="standard"):
    frames = max(map(len, tracks.values())) if frames is None else frames
    data = text(name) + floats([rate] if dialect == "no-duration" else [frames - 1, rate])
    data += struct.pack("<2I", frames, len(tracks))
    data += b"".join(text(name) + struct.pack("<I", len(keys)) + floats(keys) for name, keys in tracks.items())
    return struct.pack("<2I", 1, 0) + data if dialect == "multi" else data


def material_file(name="Skin", diffuse="skin.png", specular="", normal=""):
    colors = "".join(
        f'<{tag} R="0.8" G="0.5" B="0.25" A="1"/>\n' for tag in ("Ambient", "Diffuse", "Specular", "Emissive")
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<Materials>\n<Material>\n<Name>{name}</Name>\n'
        f"<DiffuseFile>{diffuse}</DiffuseFile>\n<SpecularFile>{specular}</SpecularFile>\n"
        f"<NormalFile>{normal}</NormalFile>\n{colors}</Material>\n</Materials>\n"
    )


def descriptor_file(*clips, name="Hero", path="Hero/Hero", material="Hero/Hero"):
    listed = "".join(f"<Animation>{clip}</Animation>" for clip in clips)
    return (
        f"<Model><Name>{name}</Name><Path>{path}</Path><Shader>AnimatedMesh_Shader</Shader>"
        f"<Material>{material}</Material><Animations>{listed}</Animations></Model>"
    )


ANIMATOR = """<Animator>
            <EntryClip name="Rest"/>
            <Parameter name="moving" type="0" value="true"/>
            <Parameter name="combo" type="1" value="2"/>
            <Parameter name="speed" type="2" value="0.5"/>
            <Clip name="Rest" animIndex="1" isLoop="true" posX="345" posY="266" speed="1"/>
            <Clip name="Go" animIndex="0" isLoop="false" posX="600" posY="-40" speed="1.5">
                <Event time="0.5" function="class Player::Step"/>
            </Clip>
            <Transition clipA="Rest" clipB="Go" transitionDuration="0.25" transitionOffset="0.125" hasExitTime="false" \
ExitTime="1" flag="false" hasCondition="true">
                <Condition parameterName="moving" parameterType="0" compareType="0" value="true"/>
                <Condition parameterName="speed" parameterType="2" compareType="2" value="0.75"/>
            </Transition>
            <Transition clipA="Go" clipB="Rest" transitionDuration="0" transitionOffset="0" hasExitTime="true" \
ExitTime="0.75" flag="true" hasCondition="true">
                <Condition parameterName="combo" parameterType="1" compareType="1" value="3"/>
            </Transition>
        </Animator>"""
SMALL_ANIMATOR = '<Animator><EntryClip name="Only"/><Clip name="Only"/></Animator>'
SCENE = f"""<Scene>
    <!-- 주인공 &  friends -->
    <GameObject name='Lamp' note="a > b"><Light   R = "1.0" /></GameObject>
    <GameObject name="Player">
        <MeshRenderer model="Hero">
            <RenderPass pass="9" depthStencilState="0"/>
        </MeshRenderer>
        {ANIMATOR}
        <Script type="Player"/>
    </GameObject>
    <GameObject name="Twin">
        <MeshRenderer model="Hero"/>
        {SMALL_ANIMATOR}
    </GameObject>
</Scene>
"""


def put(folder, files):
    """Write {relative path: bytes or text}, and return the paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name for name in files]


def put_game(folder):
    """A game with the model Hero, whose clips are Run and Idle. Returns its scene file."""
    files = {
        "Resources/Models/Hero/Hero.mesh": mesh_file(),
        "Resources/Models/Hero/Run.clip": clip_file(),
        "Resources/Models/Hero/Idle.clip": clip_file(),
        "Resource/Model/PlayerModel.xml": descriptor_file("Hero/Run", "Hero/Idle"),
        "Resource/Scene/level.xml": SCENE,
    }
    return put(folder, files)[-1]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def hero(*clips, name="Hero", shear=0.0, seed=0, frames=4, **changes):
    """Each clip's keys depend on its name and `seed` alone."""
    rig = skeleton()
    meshes = (tube([0, 1, 2], rig, 0.2, "Skin", 4, 8), tube([1, 3, 4], rig, 0.1, "Skin", 4, 8))
    poses = {clip: np.random.default_rng([seed, *clip.encode()]) for clip in clips}
    takes = tuple(
        Clip(clip, 24.0, random_poses(rig, frames + len(clip) % 3, rng, shear=shear)) for clip, rng in poses.items()
    )
    return Character(name, rig, **{"meshes": meshes, "materials": (Material("Skin"),), "clips": takes, **changes})


def export(character, out, **options):
    report = Report()
    write_export(character, out, ExportOptions(**options), report)
    return report


def posed_points(character, clip):
    """The model's own answer, shape (frames, vertices, 3) in Blender's space."""
    rig, points = character.skeleton, []
    skin = rig.to_model(clip.keys.matrices()) @ rig.inverse_bind
    for mesh in character.meshes:
        whole = np.column_stack([mesh.positions, np.ones(len(mesh.positions))])
        if mesh.skinned:
            points.append(np.einsum("vk,fvkij,vj->fvi", mesh.weights, skin[:, mesh.joints], whole))
        else:
            points.append(np.einsum("fij,vj->fvi", skin[:, mesh.bone] @ rig.bind[mesh.bone], whole))
    return np.concatenate(points, axis=1)[..., :3]


class _Reader:
    def __init__(self, path):
        self.data, self.at = path.read_bytes(), 0

    def take(self, count, dtype="<f4"):
        values = np.frombuffer(self.data, dtype, count, self.at)
        self.at += values.nbytes
        return values

    def number(self):
        return int(self.take(1, "<i4")[0])

    def name(self):
        return self.take(self.number(), "u1").tobytes().decode()


class Engine:
    """Loads a standard export by the engine's rules, in the engine's space."""

    def __init__(self, out, stem="Hero"):
        self.folder = out / "Models" / stem
        file = _Reader(self.folder / f"{stem}.mesh")
        bones = [(file.number(), file.name(), file.number(), file.take(16).reshape(4, 4)) for _ in range(file.number())]
        self.indices, self.names, self.parents, self.bind = map(list, zip(*bones, strict=True))
        self.meshes = [
            (
                file.name(),
                file.number(),
                file.name(),
                file.take(19 * file.number()).reshape(-1, 19),
                file.take(file.number(), "<u4"),
            )
            for _ in range(file.number())
        ]
        self.vertices = np.concatenate([mesh[3] for mesh in self.meshes])
        listing = ElementTree.parse(self.folder / f"{stem}.model.xml").iter("Animation")
        self.clips = [self._clip(out / "Models" / f"{entry.text}.clip") for entry in listing]
        self.texture_path = self.folder / f"{stem}.dds"

    def _clip(self, path):
        file = _Reader(path)
        name, _duration_rate_frames = file.name(), file.take(3)
        return name, {file.name(): file.take(11 * file.number()).reshape(-1, 11) for _ in range(file.number())}

    def skin(self, index):
        """Shape (frames, bones, 4, 4)."""
        poses = []
        for name, parent in zip(self.names, self.parents, strict=True):
            local = np.array([_key_matrix(row) for row in self.clips[index][1][name].astype(float)])
            poses.append(local if parent < 0 else local @ poses[parent])
        return np.linalg.inv(np.array(self.bind, float)) @ np.stack(poses, axis=1)

    def texture(self):
        words = np.frombuffer(self.texture_path.read_bytes(), "<u4")
        return words[37:].view("<f4").reshape(words[35], words[3], words[4] // 4, 4, 4)

    def points(self, index):
        """Skinned, then brought to Blender's space."""
        whole = np.column_stack([self.vertices[:, :3], np.ones(len(self.vertices))])
        matrices = self.skin(index)[:, self.vertices[:, 11:15].astype(int)]
        return np.einsum("vk,vi,fvkij->fvj", self.vertices[:, 15:], whole, matrices)[..., [0, 2, 1]] / 100

    def check_texture(self):
        texture = self.texture()
        assert len(texture) == len(self.clips)
        for index, layer in enumerate(texture):
            skin = self.skin(index)
            np.testing.assert_allclose(layer, skin[np.minimum(range(len(layer)), len(skin) - 1)], atol=1e-3)


def _key_matrix(row):
    axis, w = row[4:7], row[7]
    matrix = np.eye(4)
    for place, unit in enumerate(np.eye(3)):
        matrix[place, :3] = row[1 + place] * (unit + 2 * np.cross(axis, np.cross(axis, unit) + w * unit))
    matrix[3, :3] = row[8:]
    return matrix
