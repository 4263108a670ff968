"""Frames with their labels drawn on."""

import colorsys
import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from hspace_gen.body.skeleton import BODY_JOINTS, PARENTS
from hspace_gen.dataset.frame import Frame
from hspace_gen.dataset.reader import Dataset
from hspace_gen.drawing.sheets import save_sheet, sheet
from hspace_gen.files import AnyPath, publish
from hspace_gen.formats.video import write_mp4
from hspace_gen.geometry.mesh import GAMMA
from hspace_gen.records.frame import VISIBILITY_NAMES

TILE_SIDE = 640
SHEET_ROWS, SHEET_COLUMNS = 4, 3
PERSON_COLOURS = np.array([colorsys.hsv_to_rgb(0.618 * number % 1, 0.75, 255) for number in range(256)], np.uint8)


def displayable(rgb: np.ndarray) -> np.ndarray:
    """sRGB bytes, also from linear light."""
    return rgb if rgb.dtype == np.uint8 else (255 * (rgb / (1 + rgb)).astype(float) ** (1 / GAMMA)).astype(np.uint8)


def overlay(frame: Frame, side: int = TILE_SIDE) -> np.ndarray:
    """Masks tinted, boxes, and skeletons whose visible joints are white and whose hidden ones are black."""
    picture, labels = displayable(frame.rgb), frame.labels
    if "instance" in frame.dataset.index.job.labels:
        picture, people = picture.copy(), frame.instance > 0
        picture[people] = 0.88 * picture[people] + 0.12 * PERSON_COLOURS[frame.instance[people]]
    scale = side / max(picture.shape)
    image = Image.fromarray(picture).resize(
        [round(scale * length) for length in picture.shape[1::-1]], Image.Resampling.LANCZOS
    )
    pen = ImageDraw.Draw(image)
    for row in np.flatnonzero(labels.visible_pixels):
        colour, joints = (
            tuple(PERSON_COLOURS[labels.person_id[row]].tolist()),
            scale * (labels.joints_2d[row, :BODY_JOINTS] + 0.5) - 0.5,
        )
        pen.rectangle((scale * (labels.bbox_visible[row] + 0.5)).tolist(), outline=colour)
        states = labels.joint_visibility[row, :BODY_JOINTS]
        near = np.abs(joints).max(axis=1) < 4 * side
        for joint in np.flatnonzero(near & near[PARENTS[:BODY_JOINTS].clip(0)]):
            pen.line(joints[[joint, max(PARENTS[joint], 0)]].ravel().tolist(), fill=colour, width=2)
        for joint in np.flatnonzero(near):
            pen.circle(
                joints[joint].tolist(),
                1.5,
                fill="white" if states[joint] == VISIBILITY_NAMES.index("visible") else "black",
            )
    pen.text((6, 4), frame.key, fill="white", stroke_width=1, stroke_fill="black")
    return np.asarray(image)


def save_video(
    path: AnyPath, cameras: Sequence[Iterable[Frame]], fps: float, overlays: bool, side: int | None = None
) -> AnyPath:
    """Side by side, if there are several. With overlays, `side` is each one's longer side."""

    def picture(frame: Frame) -> np.ndarray:
        return overlay(frame, side or max(frame.rgb.shape)) if overlays else displayable(frame.rgb)

    columns = math.ceil(math.sqrt(len(cameras)))
    with publish(path) as file:
        write_mp4(
            file, (sheet([picture(one) for one in moment], columns) for moment in zip(*cameras, strict=True)), fps
        )
    return path


def save_contact_sheet(dataset: Dataset, path: AnyPath) -> AnyPath | None:
    """Frames from all through the dataset, if it has pictures."""
    if not len(dataset) or dataset.index.job.image.renderer == "none":
        return None
    count = min(SHEET_ROWS * SHEET_COLUMNS, len(dataset))
    numbers = ((np.arange(count) + np.arange(1, count + 1) * 0.618 % 1) / count * len(dataset)).astype(int)
    return save_sheet(path, [overlay(dataset[number]) for number in numbers], min(SHEET_COLUMNS, count))
