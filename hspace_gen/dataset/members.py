"""The members of a sample, to and from bytes."""

import io
from collections.abc import Sequence

import imagecodecs
import numpy as np

from hspace_gen.records.frame import FrameLabels, Images

JPEG_QUALITY = 92
RGB, LABELS = "rgb.jpg", "labels.npz"


def sample_key(sequence: str, camera: int, frame: int) -> str:
    return f"{sequence}-c{camera:02d}-f{frame:06d}"


def encode_sample(images: Images, labels: FrameLabels, label_images: Sequence[str]) -> dict[str, bytes]:
    archive = io.BytesIO()
    np.savez(archive, **vars(labels))
    members = {RGB: imagecodecs.jpeg8_encode(np.ascontiguousarray(images.rgb), level=JPEG_QUALITY)}
    for name in label_images:  # the fastest setting; label images are flat enough to compress well with it
        members[f"{name}.png"] = imagecodecs.png_encode(
            getattr(images, name), level=1, filter=imagecodecs.PNG.FILTER.UP
        )
    return {name: bytes(content) for name, content in members.items()} | {LABELS: archive.getvalue()}


def decode_image(member: str, content: bytes) -> np.ndarray:
    return imagecodecs.jpeg8_decode(content) if member == RGB else imagecodecs.png_decode(content)


def decode_labels(content: bytes) -> FrameLabels:
    with np.load(io.BytesIO(content)) as archive:
        return FrameLabels(**archive)
