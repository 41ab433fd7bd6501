"""What pyproject.toml can't say: the C++ runtime's sources go into the package, though they lie outside it."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["blender_animator*"]), "blender_animator.cpp"],
    package_dir={"blender_animator.cpp": "cpp"},
)
