"""A plan, made concrete: geometry and its motion, for whichever renderer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, UInt8

from hspace_gen.body.model import Posed
from hspace_gen.geometry.camera import Camera
from hspace_gen.geometry.mesh import Mesh
from hspace_gen.records.person import Skin
from hspace_gen.records.plan import Plan


@dataclass(frozen=True)
class Actor:
    """One person of a sequence."""

    mesh: Mesh
    """In the bind pose, on this person's shape."""
    skin: Skin
    face_parts: UInt8[np.ndarray, "faces"]
    betas: Float[np.ndarray, "betas"]
    pose: Float[np.ndarray, "frames joints 3"]
    posed: Posed
    """With frames as the leading axis."""
    corrections: Callable[[int], Float[np.ndarray, "vertices 3"]] | None
    """For a body with pose correctives, what a frame adds to the mesh before it is skinned."""
    motion_times: Float[np.ndarray, "frames"]
    ground_heights: Float[np.ndarray, "frames"]
    foot_contacts: Bool[np.ndarray, "frames 2"]


@dataclass(frozen=True)
class Stage:
    plan: Plan
    times: Float[np.ndarray, "frames"]
    scene: Mesh
    lamps: Float[np.ndarray, "lamps 2 3"]
    actors: tuple[Actor, ...]
    cameras: tuple[list[Camera], ...]
    """For each camera of the plan, its state in each frame."""
