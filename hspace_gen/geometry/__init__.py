"""Rotations, cameras, meshes and the spatial queries on them."""
