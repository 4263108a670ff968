"""AMASS files. Their zero pose is the default body's, so its skeleton stands in for SMPL's."""

from pathlib import Path

import numpy as np

from hspace_gen.body.model import load_body
from hspace_gen.body.skeleton import BODY_JOINTS, JOINT_NAMES, PARENTS
from hspace_gen.errors import InputError
from hspace_gen.formats.skeletons import capture_from_local, require_short
from hspace_gen.geometry.rotations import to_matrix
from hspace_gen.records.motion import Capture

_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate")
_FIRST_FINGER = {52: BODY_JOINTS, 55: BODY_JOINTS + 3}
"""By the number of joints: SMPL-X has a jaw and two eyes before the fingers."""


def read_amass(path: Path) -> Capture:
    with np.load(path) as file:
        rate = next((float(file[key]) for key in _RATE_KEYS if key in file), None)
        if not rate or not {"poses", "trans"} <= file.keys():
            raise InputError(
                f"{path} is not an AMASS motion: it needs poses, trans and {' or '.join(_RATE_KEYS)}.", "Leave it out."
            )
        root = file["trans"]
        require_short(path, len(root) / rate)
        if len(root) != len(file["poses"]):
            raise ValueError("poses and trans have different numbers of frames")
        poses = file["poses"].reshape(len(root), -1, 3)
    pose = np.zeros((len(root), len(PARENTS), 3))
    pose[:, :BODY_JOINTS] = poses[:, :BODY_JOINTS]
    if first := _FIRST_FINGER.get(poses.shape[1]):
        pose[:, BODY_JOINTS:] = poses[:, first:]
    joints = load_body().zero_joints
    offsets = joints - joints[PARENTS.clip(0)]
    translations = np.tile(offsets, (len(root), 1, 1))
    translations[:, 0] = root
    return capture_from_local(JOINT_NAMES, list(PARENTS), offsets, translations, to_matrix(pose), rate)
