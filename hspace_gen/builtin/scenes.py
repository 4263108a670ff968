"""A generated scene: a paved courtyard with a colonnade, benches and planters. Metres, +Y up."""

import imageio.v3 as iio
import numpy as np
import trimesh
from scipy.ndimage import gaussian_filter

from hspace_gen.geometry.mesh import Material, Mesh, join
from hspace_gen.geometry.rotations import Y, about, affine

SIDE, WALL_HEIGHT = 16.0, 4.2
TILE_METRES, TILE_PIXELS = 2.0, 384


def generated_scene(seed: int) -> Mesh:
    random = np.random.default_rng(seed)
    paving, brick = _masonry((0.62, 0.58, 0.52), 4, 4, random), _masonry((0.62, 0.36, 0.27), 20, 8, random)
    stone, wood, leaves = (
        _masonry(colour, *counts, random)
        for colour, counts in (((0.8, 0.77, 0.7), (2, 1)), ((0.45, 0.3, 0.17), (16, 1)), ((0.25, 0.42, 0.18), (64, 64)))
    )
    pane = Material(colour=(0.03, 0.05, 0.08))
    parts = [_box((0, -0.1, 0), (SIDE, 0.2, SIDE), paving)]
    for quarter in range(4):
        edge = SIDE / 2
        wing = [
            _box((0, WALL_HEIGHT / 2, edge), (SIDE, WALL_HEIGHT, 0.4), brick),
            _box((0, 3.15, edge - 1.1), (SIDE - 0.5, 0.3 + 0.01 * quarter, 1.8), stone),
        ]
        for x in np.linspace(-6.2, 6.2, 5)[:-1]:
            wing += [
                _box((x, 1.5, edge - 1.8), (0.35, 3, 0.35), stone),
                _box((x + 1.55, 1.7, edge - 0.2), (1.3, 1.5, 0.08), stone),
                _box((x + 1.55, 1.7, edge - 0.22), (1.1, 1.3, 0.08), pane),
            ]
        x = random.uniform(-3, 3)
        wing += [
            _box((x, 0.42, 5), (1.7, 0.07, 0.45), wood),
            *(_box((x + end, 0.19, 5), (0.12, 0.38, 0.4), stone) for end in (-0.7, 0.7)),
        ]
        x, z = random.uniform(3.6, 4.8, 2)
        wing += [
            _box((x, 0.25, z), (0.9, 0.5, 0.9), brick),
            _box((x, 0.85, z), (0.75, random.uniform(0.7, 1.1), 0.75), leaves),
        ]
        parts.append(join(wing).transformed(affine(about(Y, quarter * np.pi / 2), np.zeros(3))))
    return join(parts)


def _box(centre: tuple[float, float, float], size: tuple[float, float, float], material: Material) -> Mesh:
    """Each side takes its UVs from its place in the world, so that the texture has one scale everywhere."""
    box = trimesh.creation.box(size)
    corners = box.triangles + centre
    across = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(box.face_normals).argmax(axis=1)]
    uv = np.take_along_axis(corners, across[:, None], axis=2) / TILE_METRES
    return Mesh.of(corners.reshape(-1, 3), np.arange(36).reshape(-1, 3), uv.reshape(-1, 2), material=material)


def _masonry(colour: tuple[float, float, float], rows: int, columns: int, random: np.random.Generator) -> Material:
    """Staggered blocks of uneven shade, with dark joints. It tiles."""
    v, u = np.indices((TILE_PIXELS, TILE_PIXELS)) / TILE_PIXELS
    row, down = np.divmod(v * rows, 1)
    column, across = np.divmod(u * columns + row % 2 / 2, 1)
    shade = random.uniform(0.82, 1.1, (rows, columns))[row.astype(int), column.astype(int) % columns]
    shade *= 1 + 0.25 * gaussian_filter(random.normal(size=shade.shape), 1.5, mode="wrap")
    shade[(down < 2.5 * rows / TILE_PIXELS) | (across < 2.5 * columns / TILE_PIXELS)] *= 0.65
    return Material(
        texture=iio.imwrite(
            "<bytes>", (255 * (shade[..., None] * colour).clip(0, 1)).astype(np.uint8), extension=".jpg", quality=90
        )
    )
