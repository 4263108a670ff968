"""Something that a built-in person can wear, in MakeHuman's terms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from jaxtyping import Float, Int

from hspace_gen.geometry.mesh import Mesh

BASE_VERTICES = 19158
"""Of MakeHuman's base mesh, hm08."""
Slot = Literal["outfit", "top", "bottom", "shoes", "hair", "eyes", "eyebrows", "eyelashes", "skin", "accessory"]


@dataclass(frozen=True)
class Item:
    slot: Slot
    sex: Literal["male", "female", "any"]
    mesh: Mesh
    """Its vertices are offsets, in MakeHuman's decimetres. A skin has only the material."""
    corners: Int[np.ndarray, "vertices 3"]
    """Of the base mesh."""
    weights: Float[np.ndarray, "vertices 3"]
    rulers: Float[np.ndarray, "3 3"]
    """For x, y and z: two base vertices, and how far apart they were when the item was made; 0 to leave it unscaled."""
    hidden: Int[np.ndarray, "hidden"]
    """The base vertices that its maker says it covers."""
