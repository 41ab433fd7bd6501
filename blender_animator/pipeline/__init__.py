"""Whole jobs: import, bake, export, the sample."""
