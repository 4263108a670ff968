"""The names and the tree of the 52 joints (SMPL-H's), the body parts and the keypoints."""

import numpy as np

SIDES = ("left", "right")
FINGERS = ("index", "middle", "pinky", "ring", "thumb")

_PARENT_AND_PART = {
    "pelvis": ("", "torso"),
    **{f"{side}_hip": ("pelvis", f"{side}_thigh") for side in SIDES},
    "spine1": ("pelvis", "torso"),
    **{f"{side}_knee": (f"{side}_hip", f"{side}_shin") for side in SIDES},
    "spine2": ("spine1", "torso"),
    **{f"{side}_ankle": (f"{side}_knee", f"{side}_foot") for side in SIDES},
    "spine3": ("spine2", "torso"),
    **{f"{side}_foot": (f"{side}_ankle", f"{side}_foot") for side in SIDES},
    "neck": ("spine3", "head"),
    **{f"{side}_collar": ("spine3", "torso") for side in SIDES},
    "head": ("neck", "head"),
    **{f"{side}_shoulder": (f"{side}_collar", f"{side}_upper_arm") for side in SIDES},
    **{f"{side}_elbow": (f"{side}_shoulder", f"{side}_forearm") for side in SIDES},
    **{f"{side}_wrist": (f"{side}_elbow", f"{side}_hand") for side in SIDES},
    **{
        f"{side}_{finger}{bone}": (f"{side}_{finger}{bone - 1}" if bone > 1 else f"{side}_wrist", f"{side}_hand")
        for side in SIDES
        for finger in FINGERS
        for bone in (1, 2, 3)
    },
}

JOINT_NAMES = tuple(_PARENT_AND_PART)
JOINT = {name: index for index, name in enumerate(JOINT_NAMES)}
PARENTS = np.array([JOINT.get(parent, -1) for parent, _ in _PARENT_AND_PART.values()])
BODY_JOINTS = 22
"""The joints before the fingers."""

_LIMB_PARTS = ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
VISIBILITY_NAMES = ("visible", "self_occluded", "person_occluded", "scene_occluded", "out_of_frame", "behind_camera")
PART_NAMES = ("background", "head", "torso", *(f"{side}_{part}" for part in _LIMB_PARTS for side in SIDES))
PART = {name: index for index, name in enumerate(PART_NAMES)}
JOINT_PARTS = np.array([PART[part] for _, part in _PARENT_AND_PART.values()], np.uint8)
"""The part that each joint moves."""

LIMBS = (
    ("head", "torso"),
    *(tuple(f"{side}_{part}" for part in _LIMB_PARTS[:3]) for side in SIDES),
    *(tuple(f"{side}_{part}" for part in _LIMB_PARTS[3:]) for side in SIDES),
)
"""The parts of the trunk, the arms and the legs."""
PART_LIMBS = np.array([next((n for n, parts in enumerate(LIMBS) if name in parts), -1) for name in PART_NAMES])

_PAIRED_KEYPOINTS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "big_toe", "small_toe", "heel")
KEYPOINT_NAMES = (
    "nose",
    *(f"{side}_{name}" for name in _PAIRED_KEYPOINTS for side in SIDES),
    *(f"{side}_{finger}_tip" for side in SIDES for finger in FINGERS),
)
"""COCO's 17, then feet and fingertips."""
KEYPOINT = {name: index for index, name in enumerate(KEYPOINT_NAMES)}


def both(name: str) -> list[int]:
    """The left and the right joint of a name."""
    return [JOINT[f"{side}_{name}"] for side in SIDES]


def parts_of(skin_weights: np.ndarray) -> np.ndarray:
    """For each row of per-joint weights, the part that holds most of them."""
    return (skin_weights @ np.eye(len(PART_NAMES), dtype=np.float32)[JOINT_PARTS]).argmax(axis=-1).astype(np.uint8)


def chain_rotations(local: np.ndarray, parents: np.ndarray = PARENTS) -> np.ndarray:
    """World rotations (..., joints, 3, 3) from rotations relative to the parent. Parents come before children."""
    world = local.copy()
    for joint in range(1, local.shape[-3]):
        world[..., joint, :, :] = world[..., parents[joint], :, :] @ local[..., joint, :, :]
    return world


def unchain_rotations(world: np.ndarray) -> np.ndarray:
    """The inverse of `chain_rotations`, for the first joints of this skeleton."""
    local = world[..., PARENTS[: world.shape[-3]].clip(0), :, :].mT @ world
    local[..., 0, :, :] = world[..., 0, :, :]
    return local


def descendants(parents: np.ndarray = PARENTS) -> np.ndarray:
    """1 at [j, k] where k is j or hangs from it."""
    below = np.eye(len(parents))
    for joint in range(1, len(parents)):
        below[:, joint] += below[:, parents[joint]]
    return below
