"""Tells a person from the floor scraps, the plinth and the debris that were scanned with them."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial import KDTree

from hspace_gen.geometry.mesh import Mesh
from hspace_gen.geometry.rays import RayCaster
from hspace_gen.geometry.repair import clusters
from hspace_gen.geometry.rotations import Z

ABOVE_FLOOR = 0.014
"""Metres above the body's lowest point: higher than a scanned floor, lower than the top of a toe."""
THICKEST_SOLE = 0.05
WELT = 0.012
"""How far a sole may stick out under a shoe."""
FARTHEST = 0.4
"""Nothing that is worn lies farther from the body."""
DEBRIS_GAP = 0.02


def person_faces(scan: Mesh, body_vertices: Float[np.ndarray, "vertices 3"]) -> Bool[np.ndarray, "faces"]:
    """Both are in the upright frame."""
    soles, points = body_vertices[:, 2].min(), scan.vertices
    level = soles + ABOVE_FLOOR
    low = points[:, 2] < level
    covered = RayCaster(points, scan.faces).cast(np.c_[points[low, :2], np.full(low.sum(), level)], Z).distances < 0.2
    shoes = np.concatenate(
        [points[~low & (points[:, 2] < level + THICKEST_SOLE)], body_vertices[body_vertices[:, 2] < level]]
    )
    keep = (points[:, 2] > soles - THICKEST_SOLE) & (KDTree(body_vertices[::20]).query(points)[0] < FARTHEST)
    keep[low] &= covered | (KDTree(shoes[:, :2]).query(points[low, :2])[0] < WELT)
    faces = keep[scan.faces].all(axis=1)

    # Of what is left, a piece belongs to the person if it touches the largest piece or the body.
    rest, _ = scan.subset(faces)
    groups = clusters(rest, DEBRIS_GAP)
    if groups.any():
        touching = KDTree(body_vertices).query(rest.vertices[rest.faces[groups > 0, 0]])[0] < DEBRIS_GAP
        faces[faces] = np.isin(groups, [0, *np.unique(groups[groups > 0][touching])])
    return faces
