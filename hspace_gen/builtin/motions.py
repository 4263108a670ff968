"""Generated motions, as BVH files on the mean body's skeleton: metres, +Y up.

A gait says where the pelvis and the feet are, and the legs follow by inverse kinematics, so that planted feet stay put.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from hspace_gen.body.model import BodyModel
from hspace_gen.body.skeleton import BODY_JOINTS, JOINT, JOINT_NAMES, PARENTS, both, chain_rotations, unchain_rotations
from hspace_gen.formats.bvh import encode_bvh
from hspace_gen.geometry.rotations import X, Y, Z, about, rotate, two_bone_reach

FPS, SECONDS = 30, 8
TIMES = np.arange(FPS * SECONDS + 1) / FPS
ARMS_DOWN = 1.32
"""Radians from the T-pose to hanging arms."""
GRAVITY = 9.81


@dataclass
class _Gait:
    """Each frame's pelvis and feet relative to standing at the origin, and the joints' angles."""

    pelvis: Float[np.ndarray, "frames 3"]
    feet: Float[np.ndarray, "frames 2 3"]
    foot_rotations: Float[np.ndarray, "frames 2 3 3"]
    angles: Float[np.ndarray, "frames 22 3"]
    """About X, Y and Z. A joint turns about Z first, then X, then Y."""

    @classmethod
    def standing(cls) -> "_Gait":
        """Breathing and swaying a little."""
        gait = cls(
            np.outer(0.012 * _wave(0.25), X) - 0.008 * Y,
            np.zeros((len(TIMES), 2, 3)),
            np.tile(np.eye(3), (len(TIMES), 2, 1, 1)),
            np.zeros((len(TIMES), BODY_JOINTS, 3)),
        )
        gait.angles[:, both("shoulder"), 2] = -ARMS_DOWN, ARMS_DOWN
        gait.angles[:, both("elbow"), 1] = -0.3, 0.3
        gait.angles[:, JOINT["spine2"], 0] = 0.015 * _wave(0.3)
        gait.angles[:, JOINT["head"], 1] = 0.25 * _wave(0.15)
        return gait

    def bend(self, depth: Float[np.ndarray, "frames"]) -> None:
        """Lower the pelvis by so many metres, with the trunk leaning forward to keep the balance."""
        self.pelvis -= np.outer(depth, Y + 0.4 * Z)
        self.angles[:, [JOINT["pelvis"], JOINT["spine1"], JOINT["neck"]], 0] += np.outer(depth, (1.5, 0.5, -1.2))


def generated_motion(body: BodyModel, name: str) -> bytes:
    gait, zero = GAITS[name](), body.zero_joints[:BODY_JOINTS]
    local = about(Y, gait.angles[..., 1]) @ about(X, gait.angles[..., 0]) @ about(Z, gait.angles[..., 2])
    world, ankle_height = chain_rotations(local), 0.075
    pelvis = gait.pelvis + (ankle_height - zero[JOINT["left_ankle"], 1]) * Y
    for side, leg in enumerate(zip(both("hip"), both("knee"), both("ankle"), strict=True)):
        straight = pelvis[:, None] + rotate(world[:, :1], zero[list(leg)])
        target = gait.feet[:, side] + gait.foot_rotations[:, side] @ (zero[leg[2]] * X) + ankle_height * Y
        world[:, leg[0]], world[:, leg[1]] = two_bone_reach(straight, world[:, 0], world[:, 0], target, world[:, 0] @ Z)
        world[:, leg[2]] = world[:, both("foot")[side]] = gait.foot_rotations[:, side]
    parents = PARENTS[:BODY_JOINTS]
    return encode_bvh(
        JOINT_NAMES[:BODY_JOINTS], list(parents), zero - zero[parents.clip(0)], pelvis, unchain_rotations(world), FPS
    )


def _wave(hertz: float) -> Float[np.ndarray, "frames"]:
    return np.sin(2 * np.pi * hertz * TIMES)


def _ease(share: np.ndarray) -> np.ndarray:
    return (1 - np.cos(np.pi * np.clip(share, 0, 1))) / 2


def _walk(speed: float, curvature: float) -> _Gait:
    """Along a circle. A foot is planted for 60% of its cycle, and rolls over its ball before it swings."""
    gait, cycle, stance, ball = _Gait.standing(), 1.25 - 0.2 * speed, 0.6, np.array([0, -0.06, 0.13])

    def path(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        heading = curvature * speed * seconds
        return np.stack([1 - np.cos(heading), 0 * heading, np.sin(heading)], axis=-1) / curvature, heading

    steps, phase = np.divmod(TIMES[:, None] / cycle + [0, 0.5], 1)
    swing = ((phase - stance) / (1 - stance)).clip(0)
    feet, headings = path((steps - [0, 0.5] + 0.25 + _ease(swing)) * cycle)
    roll = about(X, 0.75 * _ease((phase - 0.35) / 0.3) * (1 - _ease((phase - 0.65) / 0.3)))
    gait.foot_rotations = about(Y, headings) @ roll
    gait.feet = feet + rotate(about(Y, headings), ball - roll @ ball) + 0.05 * np.sin(np.pi * swing)[..., None] ** 2 * Y
    pelvis, heading = path(TIMES)
    beat = np.cos(2 * np.pi * TIMES / cycle)
    gait.pelvis = (
        pelvis
        - np.outer(0.006 + 0.035 * speed**2 * beat**2, Y)
        + rotate(about(Y, heading), np.outer(0.018 * _wave(1 / cycle), X))
    )
    gait.angles[:, JOINT["pelvis"], 1] = heading - 0.07 * beat
    gait.angles[:, JOINT["spine2"], 1] = 0.12 * beat
    gait.angles[:, both("shoulder"), 0] = np.outer(0.3 * speed * beat, (1, -1))
    return gait


def _waving() -> _Gait:
    gait, raised = _Gait.standing(), _ease((TIMES % 4 - 0.1) / 0.7) * _ease((3.7 - TIMES % 4) / 0.7)
    gait.angles[:, JOINT["right_shoulder"]] += np.outer(raised, (-1.45, 0.3, -ARMS_DOWN + 0.1))
    gait.angles[:, JOINT["right_elbow"], 1] += raised * (1.15 + 0.35 * _wave(1.75))
    return gait


def _squat() -> _Gait:
    gait, down = _Gait.standing(), (1 - np.cos(2 * np.pi * TIMES * 0.375)) / 2
    gait.feet += np.outer((0.05, -0.05), X)
    gait.bend(0.36 * down)
    gait.angles[:, both("shoulder"), 0] -= 1.9 * down[:, None]
    return gait


def _jump() -> _Gait:
    gait, air, push = _Gait.standing(), 0.44, 0.3
    since = TIMES % 1.6 - 0.8
    beyond = np.abs(since) - air / 2
    height = (GRAVITY / 2 * ((air / 2) ** 2 - since**2)).clip(0)
    depth = 0.2 * np.sin(np.pi / 2 * (beyond / (push / 2)).clip(0, 1)) * (1 - _ease((beyond - push / 2) / 0.4))
    gait.bend(depth)
    gait.pelvis += np.outer(height, Y)
    gait.feet += 1.1 * height[:, None, None] * Y
    gait.angles[:, both("shoulder"), 0] += (3 * depth - 2.2 * _ease(1 - np.abs(since) / 0.45))[:, None]
    return gait


GAITS: dict[str, Callable[[], _Gait]] = {
    "walk": lambda: _walk(1.1, 0.1),
    "stroll": lambda: _walk(0.7, -0.6),
    "wave": _waving,
    "squat": _squat,
    "jump": _jump,
}
