"""Fixtures for every test. Blender is imported only by the tests that ask for it."""

import atexit
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

import blender_animator
from devtools.extension import build_zip
from tests.support import command
from tests.support.shared import shared_folder
from tests.support.window import run_scenario

_PATIENT = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow, HealthCheck.function_scoped_fixture]}
settings.register_profile("seeded", derandomize=True, database=None, max_examples=50, **_PATIENT)
settings.register_profile("explore", max_examples=2000, **_PATIENT)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

_MARKER_OF_FIXTURE = {"addon": "blender", "demo_out": "blender", "shared": "shared", "window": "window"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark tests by the fixtures they use, so that `-m "not window"` and the like need no upkeep."""
    for item in items:
        if item.nodeid.startswith("tests/cpp/"):
            item.add_marker("cpp")
        for fixture, marker in _MARKER_OF_FIXTURE.items():
            if fixture in item.fixturenames:
                item.add_marker(marker)


def pytest_sessionfinish(session):
    """bpy 4.5 deadlocks at exit if anything still refers to it, as pytest's records may. So end before that.

    tests/test_addon.py checks that a user's script ends by itself.
    """

    def end():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(session.exitstatus))

    if "bpy" in sys.modules:
        atexit.register(end)


@pytest.fixture(scope="session")
def addon():
    """The real bpy module with the add-on registered. For fixtures that outlive one test."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    blender_animator.register()
    yield bpy
    blender_animator.unregister()


@pytest.fixture
def blender(addon):
    """The real bpy module with the add-on registered and an empty factory scene."""
    addon.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return addon


@pytest.fixture(scope="session")
def _gpu_started(addon):
    import gpu

    from blender_animator.preview.offscreen import start_gpu

    start_gpu()
    return gpu


@pytest.fixture
def gpu_ready(_gpu_started, blender):
    """Blender's gpu module, able to draw without a window. Includes `blender`."""
    return _gpu_started


@pytest.fixture(scope="session")
def shared():
    """The folder of sample data beside the checkout. Skips where it is absent."""
    return shared_folder()


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    """The zip that users install, built from the working tree."""
    return build_zip(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="session")
def window(extension_zip, tmp_path_factory):
    """`window("module:function", **arguments)` runs a scenario of tests/window in a new Blender window."""

    def run(scenario, *, size=(1280, 800), timeout=240, **arguments):
        folder = tmp_path_factory.mktemp("window")
        return run_scenario(scenario, arguments, package=extension_zip, folder=folder, size=size, timeout=timeout)

    return run


@pytest.fixture(scope="session")
def demo_out(tmp_path_factory):
    """The folder that `blender-animator demo` fills. Shared by all tests: copy it to change it."""
    out = tmp_path_factory.mktemp("demo") / "out"
    command.blender_animator("demo", "--out", out)
    return out


@pytest.fixture(scope="session")
def demo_model(demo_out):
    """The sample character's exported folder."""
    (model,) = (demo_out / "Models").iterdir()
    return model
