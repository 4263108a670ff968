"""Finger poses from a few numbers."""

import numpy as np
from jaxtyping import Float

from hspace_gen.body.skeleton import BODY_JOINTS, FINGERS, JOINT, PARENTS, SIDES
from hspace_gen.geometry.rotations import Y, unit

FIST = np.radians([80, 95, 60])
THUMB_FIST = np.radians([25, 35, 45])
"""The bend of each of a digit's three joints at a curl of 1."""
CLOSING = 0.7
"""The share of their spread that fingers lose when they are held together."""


def finger_pose(
    zero: Float[np.ndarray, "joints 3"], curls: Float[np.ndarray, "*batch 2 5"], together: Float[np.ndarray, "*batch 2"]
) -> Float[np.ndarray, "*batch 30 3"]:
    """Axis-angles.

    Curls run from 0 (flat) to 1 (a fist), in the order of `FINGERS`; `zero` is the zero pose's joints.
    """
    pose = np.zeros((*curls.shape[:-2], len(PARENTS), 3))
    for hand, side in enumerate(SIDES):
        along = {name: unit(zero[JOINT[f"{side}_{name}3"]] - zero[JOINT[f"{side}_{name}1"]]) for name in FINGERS}
        for digit, name in enumerate(FINGERS):
            joints = [JOINT[f"{side}_{name}{bone}"] for bone in (1, 2, 3)]
            # Fingers curl towards the palm, which faces down; the thumb curls across it.
            towards, bends = (unit(-0.5 * Y - np.eye(3)[2]), THUMB_FIST) if name == "thumb" else (-Y, FIST)
            pose[..., joints, :] = curls[..., hand, digit, None, None] * np.outer(
                bends, unit(np.cross(along[name], towards))
            )
            spread = np.cross(along[name], along["middle"]) * (0.4 if name == "thumb" else CLOSING)
            pose[..., joints[0], :] += together[..., hand, None] * spread
    return pose[..., BODY_JOINTS:, :]
