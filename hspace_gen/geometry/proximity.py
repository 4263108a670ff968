"""Closest points and inside tests against a triangle surface."""

from dataclasses import dataclass
from functools import cached_property

import igl
import numpy as np
from jaxtyping import Float, Int


@dataclass(frozen=True)
class Closest:
    """The nearest points of a surface."""

    points: Float[np.ndarray, "n 3"]
    faces: Int[np.ndarray, "n"]
    distances: Float[np.ndarray, "n"]


class Proximity:
    """A surface, indexed once for many queries."""

    def __init__(self, vertices: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]) -> None:
        self.vertices = np.ascontiguousarray(vertices, np.float64)
        self.faces = np.ascontiguousarray(faces, np.int64)

    @cached_property
    def _boxes(self) -> igl.AABB:
        tree = igl.AABB()
        tree.init(self.vertices, self.faces)
        return tree

    @cached_property
    def _windings(self) -> igl.FastWindingNumberBVH:
        tree = igl.FastWindingNumberBVH()
        tree.init(self.vertices, self.faces)
        return tree

    def closest(self, points: Float[np.ndarray, "n 3"]) -> Closest:
        squared, faces, nearest = self._boxes.squared_distance(self.vertices, self.faces, np.array(points, np.float64))
        return Closest(nearest, faces, np.sqrt(squared))

    def barycentric(self, closest: Closest) -> Float[np.ndarray, "n 3"]:
        """Where in their faces the closest points lie; the middle, in a face with no area."""
        corners = (self.vertices[corner] for corner in self.faces[closest.faces].T)
        weights = np.nan_to_num(igl.barycentric_coordinates(closest.points, *corners), nan=1, posinf=1, neginf=1)
        weights = np.clip(weights, 1e-12, 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def winding_numbers(self, points: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, "n"]:
        """Generalized winding numbers: about 1 inside and 0 outside, even where the surface has holes."""
        return self._windings.winding_number(np.array(points, np.float64))
