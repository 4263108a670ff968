"""Equirectangular images of everything around: +Z in the top row, +X in the middle column, +Y to its left."""

import numpy as np
from jaxtyping import Float
from PIL import Image


def directions(height: int) -> Float[np.ndarray, "height width 3"]:
    """Of each pixel of a panorama twice as wide as it is high."""
    down, around = (np.indices((height, 2 * height)) + 0.5) * np.pi / height
    return np.stack([-np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)


def solid_angles(height: int) -> Float[np.ndarray, "height 1"]:
    return np.sin((np.arange(height)[:, None] + 0.5) * np.pi / height) * (np.pi / height) ** 2


def look_up(
    panorama: Float[np.ndarray, "height width 3"], ways: Float[np.ndarray, "*batch 3"]
) -> Float[np.ndarray, "*batch 3"]:
    height, width = panorama.shape[:2]
    row = np.arccos(ways[..., 2].clip(-1, 1)) / np.pi * height
    column = (0.5 - np.arctan2(ways[..., 1], ways[..., 0]) / (2 * np.pi)) * width
    return panorama[row.astype(int).clip(max=height - 1), column.astype(int) % width]


def shrunk(panorama: Float[np.ndarray, "height width 3"], height: int) -> Float[np.ndarray, "new_height new_width 3"]:
    """By means over boxes, which keep the light's energy. A smaller one is enlarged."""
    channels = (
        Image.fromarray(panorama[..., channel].astype(np.float32)).resize((2 * height, height), Image.Resampling.BOX)
        for channel in range(3)
    )
    return np.stack([np.asarray(channel) for channel in channels], axis=-1)
