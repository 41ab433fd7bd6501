"""The timelines and diagrams at the bottom of the canvas."""
