"""Random access to a dataset's frames."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, get_args

import numpy as np
from jaxtyping import Bool, Float, UInt8

from hspace_gen.body.model import BODY_NAME, BodyModel, load_body
from hspace_gen.body.smpl import open_body
from hspace_gen.dataset.index import BODY_FILE, Index, finished_sequences, read_index, read_receipt, shard_path
from hspace_gen.dataset.members import LABELS, decode, sample_key
from hspace_gen.errors import HspaceError, InputError, suggest
from hspace_gen.files import file_sha256
from hspace_gen.geometry.rotations import transform
from hspace_gen.records.frame import Flow, FrameLabels, Surface
from hspace_gen.records.plan import Split

KEPT_RECEIPTS = 256


class Dataset:
    """Frames in the order of split, sequence, camera and time. An incomplete dataset shows its finished sequences."""

    def __init__(self, folder: Path, split: str | None = None, body: Path | None = None) -> None:
        if split not in (None, *get_args(Split)):
            raise InputError(f"there is no split '{split}'.", suggest(str(split), get_args(Split)))
        self.folder, self._body_path = folder.resolve(), body
        self.index: Index = read_index(folder)
        finished = self.index.sequences if self.index.complete else finished_sequences(folder)
        self.shards = [
            shard_path(self.folder, name, sequence)
            for name, sequences in finished.items()
            if split in (None, name)
            for sequence in sequences
        ]
        if body:
            _ = self.body  # a wrong model is refused now, and not in the middle of a training run

    def __len__(self) -> int:
        return len(self.shards) * self.index.frames_per_sequence

    def __getitem__(self, number: int) -> "Frame":
        sequence, within = divmod(range(len(self))[operator.index(number)], self.index.frames_per_sequence)
        shard = self.shards[sequence]
        return Frame(self, shard, sample_key(shard.stem, *divmod(within, self.index.job.moments)))

    def __iter__(self) -> Iterator["Frame"]:
        return (self[number] for number in range(len(self)))

    def frames_of(self, shard: Path) -> Iterator["Frame"]:
        first = self.shards.index(shard) * self.index.frames_per_sequence
        return (self[first + number] for number in range(self.index.frames_per_sequence))

    @cached_property
    def body(self) -> BodyModel:
        wanted = self.index.body
        if wanted.name != BODY_NAME and not self._body_path:
            raise InputError(
                f"{self.folder} was made with a licensed {wanted.name} model, which it does not hold.",
                "Open it with body=PATH.",
            )
        path = self._body_path or self.folder / BODY_FILE
        if file_sha256(path) != wanted.sha256:
            raise InputError(
                f"{path} is not the {wanted.name} model that {self.folder} was made with.",
                f"That one's SHA-256 is {wanted.sha256}.",
            )
        return load_body(path) if wanted.name == BODY_NAME else open_body(str(path))


@dataclass(frozen=True)
class Frame:
    """One camera's view of one moment. Each part is read and decoded when it is first asked for."""

    dataset: Dataset
    shard: Path
    key: str

    @cached_property
    def rgb(self) -> np.ndarray:
        """(height, width, 3): sRGB bytes, or linear half floats from EXR."""
        return self._member(f"rgb.{self.dataset.index.job.image.format}")

    @cached_property
    def instance(self) -> UInt8[np.ndarray, "height width"]:
        return self._member("instance.png")

    @cached_property
    def parts(self) -> UInt8[np.ndarray, "height width"]:
        return self._member("parts.png")

    @cached_property
    def depth(self) -> Float[np.ndarray, "height width"]:
        """Metres along the camera's z; 0 where nothing lies within range."""
        return self._member("depth.png") * np.float32(self.dataset.index.depth_unit_metres)

    @cached_property
    def normals(self) -> Float[np.ndarray, "height width 3"]:
        return self._member("normals.png")

    @cached_property
    def flow_forward(self) -> Flow:
        return self._member("flow_forward.png")

    @cached_property
    def flow_backward(self) -> Flow:
        return self._member("flow_backward.png")

    @cached_property
    def surface(self) -> Surface:
        return self._member("surface.png")

    @cached_property
    def amodal(self) -> Bool[np.ndarray, "people height width"]:
        return self._member("amodal.npz")

    @cached_property
    def labels(self) -> FrameLabels:
        return self._member(LABELS)

    def vertices_world(self) -> Float[np.ndarray, "people vertices 3"]:
        """The bodies under the clothes, from the stored parameters."""
        body, labels = self.dataset.body, self.labels
        people = zip(labels.betas, labels.pose, labels.joints_world[:, 0], strict=True)
        return np.stack(
            [body.posed_vertices(betas, body.layout.working_pose(pose), pelvis) for betas, pose, pelvis in people]
        )

    def vertices_camera(self) -> Float[np.ndarray, "people vertices 3"]:
        return transform(self.labels.T_camera_world, self.vertices_world())

    def _member(self, member: str) -> Any:
        status = self.shard.stat()
        size, members = _contents(self.shard, status.st_mtime_ns)
        if size != status.st_size:
            raise HspaceError(
                f"{self.shard} has {status.st_size} bytes, but its receipt says {size}.",
                "Delete it and run `generate` again.",
            )
        if f"{self.key}.{member}" not in members:
            raise InputError(
                f"{self.dataset.folder} has no {member}.", "The job's `labels` or `image.renderer` left it out."
            )
        offset, length = members[f"{self.key}.{member}"]
        with self.shard.open("rb") as file:
            file.seek(offset)
            return decode(member, file.read(length))


@lru_cache(KEPT_RECEIPTS)
def _contents(shard: Path, modified: int) -> tuple[int, dict[str, tuple[int, int]]]:
    """The time of modification tells a shard from an earlier one of the same name."""
    receipt = read_receipt(shard)
    return receipt.size, receipt.members
