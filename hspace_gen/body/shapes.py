"""Other builds of the same person."""

import numpy as np
from jaxtyping import Float

from hspace_gen.body.model import BodyModel

BUILD = ("height", "weight", "muscle", "proportions")
TRAITS = ("gender", *BUILD)
"""Anny's phenotypes, each from 0 to 1. Gender 0 is male."""

SPREAD = 1.7
"""Builds are drawn evenly within this many standard deviations of the adult mean, which keeps the population's
spread.
"""
_EVEN_STEPS = 1.1673039782614187 ** -np.arange(1, len(BUILD) + 1)
"""Powers of the root of x^5 = x + 1, whose multiples fill four dimensions as the golden ratio's fill one."""


def build_variant(
    body: BodyModel, betas: Float[np.ndarray, "betas"], variant: int, seed: int
) -> Float[np.ndarray, "betas"]:
    """Variant 0 is the person as scanned. The others spread evenly over the builds, however few are taken."""
    return (
        with_build(body, betas, (np.random.default_rng(seed).random(len(BUILD)) + variant * _EVEN_STEPS) % 1)
        if variant
        else betas
    )


def with_build(
    body: BodyModel, betas: Float[np.ndarray, "betas"], ranks: Float[np.ndarray, "builds"]
) -> Float[np.ndarray, "betas"]:
    """Betas with another height, weight, muscle and proportions, each from 0 to 1 over its range.

    Sex, age and face stay.
    """
    gender, *build = body.trait_regressor @ np.r_[betas, 1]
    sex = int(gender > 0.5)
    mean, deviation = body.build_statistics[sex]
    low, high = np.clip([mean - SPREAD * deviation, mean + SPREAD * deviation], 0, 1)
    return betas + (low + ranks * (high - low) - np.clip(build, 0, 1)) @ body.build_directions[sex]
