import pytest

from devtools.layers import violations


def check(tmp_path, file, source):
    path = tmp_path / "blender_animator" / file
    path.parent.mkdir(parents=True)
    path.write_text(source)
    return violations(tmp_path / "blender_animator")


@pytest.mark.parametrize(
    ("file", "source", "why"),
    [
        ("model/_a.py", "from ..formats import x", "comes after"),
        ("model/_a.py", "from .. import runtime", "comes after"),
        ("model/_a.py", "from .. import AnimatorError", "comes after"),
        ("runtime/locomotion/_a.py", "def f():\n from ...render._b import x", "comes after"),
        ("render/_a.py", "def f():\n import gpu.types", "without Blender"),
        ("scene/_a.py", "from blender_animator.model import x", "relative"),
        ("scene/_a.py", "import scipy", "doesn't ship"),
        ("cli/_a.py", "import bpy", "inside the function"),
        ("cli/_a.py", "from ..pipeline._b import x", "inside the function"),
        ("extras/_a.py", "", "no layer"),
    ],
)
def test_refused(tmp_path, file, source, why):
    (problem,) = check(tmp_path, file, source)
    assert file in problem
    assert why in problem


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "runtime/locomotion/_a.py",
            "from .._b import x\nfrom ...model import y\nfrom . import _c\nimport numpy, json",
        ),
        ("panels/_a.py", "import bpy\nfrom ..operators import x"),
        ("cli/_a.py", "def f():\n import bpy\n from ..pipeline import x"),
    ],
)
def test_allowed(tmp_path, file, source):
    assert check(tmp_path, file, source) == []
