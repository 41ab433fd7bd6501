import pytest

from devtools.layers import violations


def check(tmp_path, files):
    for file, source in files.items():
        path = tmp_path / "blender_animator" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    return violations(tmp_path / "blender_animator")


@pytest.mark.parametrize(
    ("file", "source", "why"),
    [
        ("model/a.py", "from ..formats import x", "comes after"),
        ("model/a.py", "from .. import runtime", "comes after"),
        ("model/a.py", "from .. import AnimatorError", "comes after"),
        ("runtime/locomotion/a.py", "def f():\n from ...render.b import x", "comes after"),
        ("render/a.py", "def f():\n import gpu.types", "without Blender"),
        ("scene/a.py", "from blender_animator.model import x", "relative"),
        ("scene/a.py", "import scipy", "doesn't ship"),
        ("cli/a.py", "import bpy", "inside the function"),
        ("cli/a.py", "from ..pipeline.b import x", "inside the function"),
        ("extras/a.py", "", "no layer"),
        ("scene/extras/a.py", "", "no layer"),
        ("panels/a.py", "from ..operators.b import x", "comes after"),
        ("formats/classic/a.py", "from ..native.b import x", "comes after"),
        ("formats/a.py", "from .classic import b", "comes after"),
        ("scene/properties/locomotion/a.py", "def f():\n from ...read.b import x", "comes after"),
        ("runtime/locomotion/movement/a.py", "if TYPE_CHECKING:\n from ..matching.b import x", "comes after"),
        ("runtime/a.py", "from ..offline.graph.b import x", "only model"),
        ("runtime/classic/a.py", "from ...formats.b import x", "only model"),
        ("scene/a.py", "from ..model.b import _x", "private"),
        ("scene/a.py", "from .b import _x as x", "private"),
    ],
)
def test_refused(tmp_path, file, source, why):
    (problem,) = check(tmp_path, {file: source})
    assert file in problem
    assert why in problem


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "runtime/locomotion/a.py",
            "from ..b import x\nfrom ...model import y\nfrom . import c\nimport numpy, json",
        ),
        ("panels/a.py", "import bpy\nfrom ..preview import x"),
        ("operators/a.py", "from ..panels.b import x"),
        ("formats/load/a.py", "from ..classic.b import x\nfrom ..files import y\nimport charset_normalizer"),
        ("formats/__init__.py", "from .load.a import x"),
        ("runtime/classic/a.py", "from ...offline.graph.b import x"),
        ("cli/a.py", "def f():\n import bpy\n from ..pipeline import x"),
    ],
)
def test_allowed(tmp_path, file, source):
    assert check(tmp_path, {file: source}) == []


@pytest.mark.parametrize(
    "back",
    ["from .a import x", "from . import a", "def f():\n from .a import x", "if TYPE_CHECKING:\n from .a import x"],
)
def test_a_cycle_is_named(tmp_path, back):
    files = {"editor/a.py": "from .b import x", "editor/b.py": "from .c import x", "editor/c.py": back}
    (problem,) = check(tmp_path, files)
    assert "cycle" in problem and "editor/a > editor/b" in problem and "editor/c > editor/a" in problem


def test_a_cycle_through_a_package_is_named(tmp_path):
    (problem,) = check(tmp_path, {"addon/__init__.py": "from .a import x", "addon/a.py": "from . import y"})
    assert "cycle" in problem


@pytest.mark.parametrize(("back", "cycles"), [("if TYPE_CHECKING:", 0), ("def f():", 1)])
def test_nodes_may_name_each_other_in_annotations_alone(tmp_path, back, cycles):
    files = {"nodes/a.py": "from .b import x", "nodes/b.py": f"{back}\n from .a import y"}
    assert len(check(tmp_path, files)) == cycles
