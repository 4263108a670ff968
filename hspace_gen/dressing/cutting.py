"""Finds where a scan fused limbs that only touched. Left alone, those faces stretch into webs."""

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial import KDTree

from hspace_gen.body.model import BodyModel, Posed
from hspace_gen.body.skeleton import PARENTS, both
from hspace_gen.dressing.matching import Match
from hspace_gen.geometry.rotations import dot, unit
from hspace_gen.geometry.surface import vertex_normals

TEARING = 0.05
"""An edge is a bridge if the skin under its ends parts by this much more, in metres, when the limbs spread."""
FLANK, FLANK_AGREEMENT = 0.04, 0.45
HAND_REMAINS = 0.02
TRUNK, LEGS = 0, (3, 4)
SKIRT_DEPTH = 0.85
"""Cloth that spans the legs lies at least this many leg radii before or behind them; a crease between them lies deeper."""
SKIRT_GAP = 0.012
SHORTEST_SKIRT = 0.06


def spread_vertices(body: BodyModel, betas: Float[np.ndarray, "betas"]) -> Float[np.ndarray, "vertices 3"]:
    """The body with every limb far from the others."""
    pose = np.zeros((len(PARENTS), 3))
    pose[both("shoulder"), 2], pose[both("hip"), 2] = (0.35, -0.35), (0.45, -0.45)
    return body.posed_vertices(betas, pose, np.zeros(3))


def find_bridges(
    body: BodyModel,
    posed: Posed,
    fitted: np.ndarray,
    spread: np.ndarray,
    matched: Match,
    points: np.ndarray,
    faces: np.ndarray,
) -> tuple[Bool[np.ndarray, "faces"], Bool[np.ndarray, "vertices"]]:
    """The faces to cut, and the vertices of a skirt or a coat, which spans the legs and stays whole."""
    start, end = faces, np.roll(faces, 1, axis=1)
    under, apart = matched.carry(body, fitted), matched.carry(body, spread)
    now = np.linalg.norm(under[start] - under[end], axis=-1)
    later = np.linalg.norm(apart[start] - apart[end], axis=-1)
    length = np.linalg.norm(points[start] - points[end], axis=-1)
    on_trunk, on_legs = matched.limbs == TRUNK, np.isin(matched.limbs, LEGS)
    # Hair spans from head to back, and does not tear there.
    bridges = (
        (later - np.minimum(now, length + TEARING / 2) > TEARING + length / 2) & ~(on_trunk[start] & on_trunk[end])
    ).any(axis=1)

    drop = body.joints.template[both("hip")[0], 1] - matched.carry(body, body.vertices.template)[:, 1]
    across = np.unique(faces[bridges & on_legs[faces].all(axis=1) & (np.ptp(matched.limbs[faces], axis=1) > 0)])
    hem = _hem(posed, points[across], under[across], matched.distances[across], drop[across])
    skirt = (on_legs | on_trunk) & (drop > 0) & (drop < hem)
    bridges &= ~skirt[faces].all(axis=1)

    # A web's flanks go with it: they stand on edge to the skin, and would stick out as flaps.
    on_edge = (
        dot(vertex_normals(points, faces), matched.carry(body, vertex_normals(fitted, body.faces))) < FLANK_AGREEMENT
    )
    flanks = np.zeros(len(points), bool)
    flanks[on_edge] = (
        KDTree(points[faces[bridges].ravel()]).query(points[on_edge], distance_upper_bound=FLANK)[0] < np.inf
    )
    # So does what shows of a hand in a pocket.
    remains = KDTree(fitted[matched.hidden]).query(points, distance_upper_bound=HAND_REMAINS)[0] < np.inf
    return bridges | (flanks & ~skirt)[faces].all(axis=1) | remains[faces].any(axis=1), skirt


def _hem(posed: Posed, points: np.ndarray, under: np.ndarray, gaps: np.ndarray, drop: np.ndarray) -> float:
    """How far below the hips cloth spans the legs: as far as most of what joins them is cloth. 0 without a skirt."""
    if not len(points):
        return 0.0
    legs = posed.joints[[both("hip"), both("knee"), both("ankle")]]
    axes = np.concatenate([np.linspace(upper, lower, 20) for upper, lower in zip(legs[:-1], legs[1:], strict=True)])
    left, right = (
        axes[np.linalg.norm(axes[:, side] - points[:, None], axis=-1).argmin(axis=1), side] for side in range(2)
    )
    between = unit(right - left)
    depth = np.linalg.norm(points - left - dot(points - left, between)[:, None] * between, axis=1)
    radius = np.minimum(np.linalg.norm(under - left, axis=1), np.linalg.norm(under - right, axis=1))
    order = np.argsort(drop, kind="stable")
    lead = np.cumsum(np.where((depth > SKIRT_DEPTH * radius) & (gaps > SKIRT_GAP), 1, -1)[order])
    spanned = drop[order[: lead.argmax() + 1]]
    return float(spanned[-1]) + 0.03 if lead.max() > 0 and np.ptp(spanned) > SHORTEST_SKIRT else 0.0
