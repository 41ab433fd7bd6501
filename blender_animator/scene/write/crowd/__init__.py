"""A baked crowd as meshes and Geometry Nodes, which play without the add-on."""
