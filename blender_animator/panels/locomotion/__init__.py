"""The Locomotion panel."""
