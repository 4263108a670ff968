"""The key light's shadow maps, and the soft shade under people."""

from collections.abc import Iterable

import moderngl
import numpy as np
from jaxtyping import Float

from hspace_gen.geometry.rotations import X, affine, frame
from hspace_gen.rendering.resident import ResidentMesh

CONTACT_SIZE = 192
CONTACT_SHADE = 0.4
"""The most that people darken the ground."""


class ShadowMap:
    """Depths along the key light, over a box around some points."""

    def __init__(
        self,
        context: moderngl.Context,
        size: int,
        towards_key: np.ndarray,
        points: Float[np.ndarray, "n 3"],
        margin: float,
        reach: float,
    ) -> None:
        """Casters up to `reach` metres beyond the box, towards the light, count."""
        self.texture = context.depth_texture((size, size))
        self.texture.repeat_x = self.texture.repeat_y = False
        self._target = context.framebuffer(depth_attachment=self.texture)
        R_map_world = frame(-towards_key, X).T[[1, 2, 0]]
        seen = points @ R_map_world.T
        low, high = seen.min(axis=0) - margin - [0, 0, reach], seen.max(axis=0) + margin
        self.T_map_world = affine(2 * R_map_world / (high - low)[:, None], -(high + low) / (high - low))
        self.texel = float((high - low)[:2].max() / size)

    def draw(self, casters: Iterable[ResidentMesh]) -> None:
        self._target.use()
        self._target.clear()
        for caster in casters:
            caster.draw("shadow", {"T_clip_world": self.T_map_world})


def contact_shade(joints: Float[np.ndarray, "n 3"], corner: Float[np.ndarray, "2"], side: float) -> np.ndarray:
    """An image, indexed [y, x], of how much each joint darkens the ground: the higher, the wider and fainter.

    The joints' z is their height over the ground.
    """
    heights = joints[:, 2].clip(0.02)
    spread, strength = 0.05 + 0.3 * heights, 0.45 * np.exp(-heights / 0.3) + 0.03
    along = corner[:, None] + (np.arange(CONTACT_SIZE) + 0.5) * side / CONTACT_SIZE
    x, y = np.exp(-0.5 * ((along[:, None] - joints.T[:2, :, None]) / spread[:, None]) ** 2)
    return (255 * CONTACT_SHADE * (1 - np.exp(-(y.T * strength) @ x))).astype(np.uint8)
