"""GLSL and HLSL sources. Private."""
