"""Set up what is needed, then do one job.

    python dev.py demo [--out DIR]   export the sample character, with a .blend and a picture of a crowd
    python dev.py test [ARGUMENTS]   run the tests; ARGUMENTS go to pytest
    python dev.py lint               check style, types and the import rule, and the C++ sources
    python dev.py build              make the extension's zip in dist/
    python dev.py setup              install everything and run nothing

The first run makes a virtual environment with Blender as a Python module (about 1 GB).
"""

import subprocess
import sys

from devtools import ROOT, SetupError, cpp, debian, environment, run


def demo(arguments):
    debian.install(debian.FOR_BPY)
    python = environment.prepare()
    return subprocess.call([python, "-m", "blender_animator", "demo", *arguments], env=environment.with_checkout())


def test(arguments):
    return subprocess.call([_prepare_tests(), "-m", "pytest", *arguments], cwd=ROOT)


def lint(_arguments):
    python = environment.prepare("lint")
    checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["devtools.layers"])
    debian.install(cpp.FOR_LINT)
    return max(*(run(python, "-m", *check, check=False) != 0 for check in checks), not cpp.lint())


def build(_arguments):
    from devtools.extension import build_zip

    print(f"Built {build_zip(ROOT / 'dist')}\nInstall it in Blender: Edit > Preferences > Add-ons > Install from Disk.")


def setup(_arguments):
    _prepare_tests()
    debian.install(cpp.FOR_LINT)
    environment.prepare("lint")


def _prepare_tests():
    from devtools import windowed

    debian.install([*debian.FOR_BPY, *debian.FOR_TESTS, *cpp.FOR_TESTS])
    windowed.install()
    return environment.prepare("test")


def main(arguments):
    jobs = {job.__name__: job for job in (demo, test, lint, build, setup)}
    if not arguments or arguments[0] not in jobs:
        print(__doc__)
        return 0 if arguments in ([], ["-h"], ["--help"]) else 2
    try:
        builds_here = arguments[0] == "build" and sys.version_info >= (3, 11)
        if environment.PYTHON not in environment.BPY_FOR_PYTHON and not builds_here:
            return subprocess.call([*environment.other_python(), __file__, *arguments])
        return int(jobs[arguments[0]](arguments[1:]) or 0)
    except SetupError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
