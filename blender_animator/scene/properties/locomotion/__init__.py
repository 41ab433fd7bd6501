"""A rig's saved locomotion settings."""
