"""Locomotion's operators."""
