"""Culling, packing, and what each shader binds."""
