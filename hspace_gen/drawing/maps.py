"""Floors seen from above, with +X to the right and +Y up."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from hspace_gen.drawing.overlays import PERSON_COLOURS
from hspace_gen.drawing.sheets import save_sheet
from hspace_gen.records.stage import Stage
from hspace_gen.records.survey import CELL, Floor, Survey

SIDE, BORDER = 640, 36
BLOCKED, INDOORS, OUTDOORS = (70, 70, 76), (235, 225, 200), (200, 225, 245)
MOST_FLOORS = 12


class _Map:
    """Free cells are beige under a roof and blue under the sky."""

    def __init__(self, floor: Floor, title: str) -> None:
        self._low, self._scale = floor.origin - CELL / 2, (SIDE - 2 * BORDER) / (CELL * max(floor.free.shape))
        cells = np.where(
            floor.free[..., None], np.where(np.isinf(floor.headroom)[..., None], OUTDOORS, INDOORS), BLOCKED
        )
        size = [round(CELL * self._scale * count) for count in floor.free.shape]
        self.image = Image.new("RGB", (SIDE, SIDE), "white")
        self.image.paste(
            Image.fromarray(np.rot90(cells).astype(np.uint8)).resize(size, Image.Resampling.NEAREST),
            (BORDER, SIDE - BORDER - size[1]),
        )
        self.pen = ImageDraw.Draw(self.image)
        self.pen.text((BORDER, 10), title, fill="black")
        step = next(step for step in (1, 2, 5, 10, 20, 50) if step * self._scale > 30)
        for axis, anchor in enumerate(("mt", "rm")):
            for metres in np.arange(
                np.ceil(self._low[axis] / step) * step, self._low[axis] + CELL * floor.free.shape[axis], step
            ):
                self.pen.text(
                    self.pixels(np.where(np.arange(2) == axis, metres, self._low - 4 / self._scale)),
                    f"{metres + 0:g}",
                    fill="black",
                    anchor=anchor,
                )

    def pixels(self, points: np.ndarray) -> Any:
        """As the flat list of x and y that Pillow takes."""
        return ((points[..., :2] - self._low) * self._scale * [1, -1] + [BORDER, SIDE - BORDER]).ravel().tolist()


def save_floor_plans(path: Path, survey: Survey) -> Path:
    floors = survey.floors[:MOST_FLOORS]
    maps = [
        _Map(floor, f"floor {number}: z = {np.median(floor.heights[floor.free]):.2f} m, {floor.area:.0f} sq m")
        for number, floor in enumerate(floors)
    ]
    return save_sheet(path, [np.asarray(one.image) for one in maps], min(len(maps), 3))


def save_top_down(path: Path, stage: Stage, floor: Floor) -> Path:
    """The region, each person's path from a dot, and each camera's path with its first line of sight."""
    plan = stage.plan
    drawn = _Map(floor, f"{plan.sequence}, floor {plan.floor}")
    drawn.pen.polygon(
        drawn.pixels(plan.region_centre + plan.region_side / 2 * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])),
        outline="black",
    )
    for number, actor in enumerate(stage.actors, 1):
        colour = tuple(PERSON_COLOURS[number].tolist())
        drawn.pen.line(drawn.pixels(actor.posed.joints[:, 0]), fill=colour, width=3)
        drawn.pen.circle(drawn.pixels(actor.posed.joints[0, 0]), 5, fill=colour, outline="black")
    for number, cameras in enumerate(stage.cameras):
        eyes = np.stack([camera.eye for camera in cameras])
        drawn.pen.line(
            drawn.pixels(np.r_[[eyes[0] + 0.7 * cameras[0].T_camera_world[2, :3]], eyes]), fill="red", width=2
        )
        drawn.pen.text(
            drawn.pixels(eyes[0]), f"c{number:02d}", fill="red", anchor="mm", stroke_width=2, stroke_fill="white"
        )
    return save_sheet(path, [np.asarray(drawn.image)], 1)
