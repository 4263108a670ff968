"""Draws a sequence's light."""

import numpy as np
from jaxtyping import Float

from hspace_gen.geometry.rays import RayCaster
from hspace_gen.records.plan import LightPlan

SUN_TRIES = 12
SUNLIT_SHARE = 0.5
"""The sun is the key light if it can reach this share of the people. Otherwise a lamp hangs over them."""
LAMP_HEIGHT = 2.0
WARM, COOL = np.array([1.0, 0.86, 0.68]), np.array([0.95, 0.98, 1.0])


def draw_light(
    rays: RayCaster, people: Float[np.ndarray, "points 3"], ground: float, random: np.random.Generator
) -> LightPlan:
    azimuths, elevations = (
        random.uniform(0, 2 * np.pi, SUN_TRIES),
        np.radians(np.sort(random.uniform(25, 75, SUN_TRIES))),
    )
    ways = np.c_[np.cos(azimuths) * np.cos(elevations), np.sin(azimuths) * np.cos(elevations), np.sin(elevations)]
    sunlit = np.flatnonzero(
        (rays.cast(people, ways[:, None]).faces < 0).reshape(SUN_TRIES, -1).mean(axis=1) > SUNLIT_SHARE
    )
    outdoors = len(sunlit) > 0
    key = (WARM + random.random() * (COOL - WARM)) * random.uniform(0.8, 1.3) * (1.0 if outdoors else 0.7)
    sky = np.array([0.82, 0.9, 1.0] if outdoors else [1.0, 0.95, 0.88]) * random.uniform(0.5, 0.8)
    return LightPlan(
        towards_key=ways[random.choice(sunlit) if outdoors else -1].tolist(),
        key=key.tolist(),
        sky=sky.tolist(),
        ground=(0.55 * sky.mean() * np.array([1.0, 0.92, 0.82])).tolist(),
        ceiling=None if outdoors else ground + LAMP_HEIGHT,
    )
