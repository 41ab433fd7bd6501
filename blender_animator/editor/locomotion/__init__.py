"""Locomotion's overlays in the 3D viewport."""
