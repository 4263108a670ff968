"""Forward kinematics for the motion readers."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from hspace_gen.body.skeleton import chain_rotations, descendants
from hspace_gen.errors import InputError
from hspace_gen.geometry.rotations import rotate
from hspace_gen.records.motion import LONGEST_SECONDS, Capture


def require_short(path: object, seconds: float) -> None:
    """Before the frames are worked through."""
    if seconds > LONGEST_SECONDS:
        raise InputError(f"{path} lasts {seconds:.0f} s.", "Cut it into parts of at most half an hour.")


def euler_matrices(axes: str, radians: Float[np.ndarray, "frames axes"]) -> Float[np.ndarray, "frames 3 3"]:
    """scipy's convention: upper-case axes turn with the bone, lower-case ones stay fixed."""
    return Rotation.from_euler(axes, radians).as_matrix() if axes else np.tile(np.eye(3), (len(radians), 1, 1))


def capture_from_local(
    names: Sequence[str],
    parents: Sequence[int],
    offsets: Float[np.ndarray, "joints 3"],
    translations: Float[np.ndarray, "frames joints 3"],
    local: Float[np.ndarray, "frames joints 3 3"],
    fps: float,
) -> Capture:
    """`offsets` and `translations` lead from a joint's parent to it, in the zero pose and in each frame."""
    tree = np.array(parents)
    rotations = chain_rotations(local, tree)
    steps = np.concatenate([translations[:, :1], rotate(rotations[:, tree[1:]], translations[:, 1:])], axis=1)
    ancestors = descendants(tree).T
    return Capture(tuple(names), tree, ancestors @ offsets, ancestors @ steps, rotations, fps)
