"""Generated motions as BVH files."""

import numpy as np
from scipy.spatial.transform import Rotation

from hspace_gen.body.skeleton import unchain_rotations
from hspace_gen.builtin.motions.families import generated_capture


def generated_bvh(family, seed=0):
    """8 s at 30 fps: metres, +Y up."""
    capture, frames = generated_capture(family, seed), np.arange(0, 481, 2)
    offsets = capture.rest - capture.rest[capture.parents.clip(0)]
    local = unchain_rotations(capture.rotations[frames])
    return encode_bvh(capture.names, list(capture.parents), offsets, capture.positions[frames, 0], local, 30)


def encode_bvh(names, parents, offsets, root, local, fps):
    order = []

    def block(joint):
        order.append(joint)
        children = [line for child, parent in enumerate(parents) if parent == joint for line in block(child)]
        channels = ("3" if joint else "6 Xposition Yposition Zposition") + " Yrotation Xrotation Zrotation"
        inside = ["OFFSET {:.5f} {:.5f} {:.5f}".format(*offsets[joint]), f"CHANNELS {channels}"]
        inside += children or ["End Site", "{", "  OFFSET 0 0 0", "}"]
        return [f"{'JOINT' if joint else 'ROOT'} {names[joint]}", "{", *(f"  {line}" for line in inside), "}"]

    header = ["HIERARCHY", *block(0), "MOTION", f"Frames: {len(root)}", f"Frame Time: {1 / fps:.8f}"]
    angles = Rotation.from_matrix(local[:, order].reshape(-1, 3, 3)).as_euler(
        "YXZ", degrees=True, suppress_warnings=True
    )
    rows = [" ".join(f"{value:.4f}" for value in row) for row in np.c_[root, angles.reshape(len(root), -1)]]
    return "\n".join([*header, *rows, ""]).encode()
