"""GPU resources, playback and the viewport's draw handler."""
