"""Lays pictures out in a grid."""

from collections.abc import Sequence
from pathlib import Path

import imageio.v3 as iio
import numpy as np

from hspace_gen.files import publish_bytes


def save_sheet(path: Path, pictures: Sequence[np.ndarray], columns: int) -> Path:
    """RGB pictures of one size, row by row, as a PNG file."""
    tiles = np.stack([*pictures, *[np.zeros_like(pictures[0])] * (-len(pictures) % columns)])
    sheet = np.concatenate([np.concatenate(row, axis=1) for row in tiles.reshape(-1, columns, *tiles.shape[1:])])
    publish_bytes(path, iio.imwrite("<bytes>", sheet, extension=".png", compress_level=2))
    return path
