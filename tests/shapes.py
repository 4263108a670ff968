"""Small meshes and scenes."""

import numpy as np
import trimesh

from hspace_gen.geometry.mesh import Material, Mesh, join


def box(low, high, inward=False, material=None):
    shape = trimesh.creation.box(bounds=[low, high])
    return Mesh.of(shape.vertices, shape.faces[:, ::-1] if inward else shape.faces, material=material)


def sphere(radius=1.0, centre=(0, 0, 0), subdivisions=3):
    shape = trimesh.creation.icosphere(subdivisions, radius)
    return Mesh.of(shape.vertices + centre, shape.faces)


def room(*furniture, size=(6, 5, 2.8)):
    """+Z up, with its floor at z = 0."""
    return join([box((0, 0, 0), size, inward=True, material=Material((0.5, 0.5, 0.5))), *furniture])


def standing_pose():
    pose = np.zeros((52, 3))
    pose[0, 0] = np.pi / 2
    pose[[16, 17], 2] = -1.1, 1.1
    return pose
