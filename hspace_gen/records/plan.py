"""Everything that was drawn for one sequence. Its pictures and labels are a function of this and the assets."""

import re
from typing import Literal

import numpy as np
from jaxtyping import Float
from scipy.interpolate import CubicSpline

from hspace_gen.geometry.camera import Camera
from hspace_gen.geometry.rotations import Z, about, unit
from hspace_gen.records.overrides import Strict

Point = tuple[float, float, float]
CameraKind = Literal["corner", "orbit", "track", "dolly", "zoom", "handheld"]
Split = Literal["train", "val", "test"]
SEQUENCE_NAME = re.compile(r"s(\d{6,})")


def sequence_name(index: int) -> str:
    return f"s{index:06d}"


class AssetRef(Strict):
    id: str
    sha256: str
    """Of the prepared asset."""


class PersonPlan(Strict):
    asset: AssetRef
    shape: int
    """Which of the person's builds this is; 0 is the scanned one."""
    betas: tuple[float, ...]
    motion: AssetRef
    motion_start: float
    gesture_seed: int
    position: tuple[float, float]
    heading: float


class CameraPlan(Strict):
    """Keys spread evenly over the sequence; one key for a camera that stays still."""

    kind: CameraKind
    eyes: tuple[Point, ...]
    targets: tuple[Point, ...]
    fields_of_view: tuple[float, ...]
    """Across the picture's longer side."""
    rolls: tuple[float, ...]

    def at(self, progress: Float[np.ndarray, "frames"], width: int, height: int) -> list[Camera]:
        """The camera at shares of the sequence's length. A still camera is the same object in every frame."""
        keys = np.c_[self.eyes, self.targets, self.fields_of_view, self.rolls]
        states = CubicSpline(np.linspace(0, 1, len(keys)), keys)(progress) if len(keys) > 1 else keys
        cameras = [
            Camera.looking_at(
                state[:3], state[3:6], state[6], width, height, about(unit(state[3:6] - state[:3]), state[7]) @ Z
            )
            for state in states
        ]
        return cameras if len(keys) > 1 else cameras * len(progress)


class LightPlan(Strict):
    """Linear RGB, where 1 shows a white surface as white."""

    towards_key: Point
    key: Point
    sky: Point
    ground: Point
    ceiling: float | None
    """Indoors, the key light hangs at this height, so that nothing above it casts a shadow."""


class Plan(Strict):
    sequence: str
    split: Split
    seconds: float
    scene: AssetRef
    floor: int
    """Index into the survey's floors."""
    region_centre: tuple[float, float]
    region_side: float
    people: tuple[PersonPlan, ...]
    """`person_id` is the place in this list, from 1."""
    cameras: tuple[CameraPlan, ...]
    light: LightPlan

    @property
    def assets(self) -> set[AssetRef]:
        return {self.scene, *(person.asset for person in self.people), *(person.motion for person in self.people)}
