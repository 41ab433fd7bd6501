"""Blender's gpu module without its stubs, which lack every constructor and most results."""

import importlib
from typing import Any

gpu: Any = importlib.import_module("gpu")
