"""Reads a scan into the form that fitting and dressing share."""

from pathlib import Path

from hspace_gen.formats.meshes import read_mesh
from hspace_gen.geometry.mesh import Mesh
from hspace_gen.geometry.repair import face_outwards, simplify, without_ground

TRIANGLE_LIMIT = 5_000_000
KEPT_TRIANGLES = 100_000
"""A person who fills a 4K frame gains little from more. Scans up to half as large again are left alone."""


def read_scan(path: Path) -> Mesh:
    scan = without_ground(read_mesh(path, TRIANGLE_LIMIT))
    return face_outwards(simplify(scan, KEPT_TRIANGLES) if len(scan.faces) > 1.5 * KEPT_TRIANGLES else scan)
