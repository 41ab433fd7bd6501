"""GLSL and HLSL sources."""
