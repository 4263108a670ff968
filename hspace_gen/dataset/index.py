"""A dataset's folder: `dataset.json`, the files beside it, and the receipts."""

import json
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import Field

from hspace_gen.body.model import BODY_NAME, BODY_PATH, BODY_VERSION, BodyModel
from hspace_gen.body.skeleton import KEYPOINT_NAMES, PART_NAMES
from hspace_gen.errors import InputError
from hspace_gen.files import publish_bytes
from hspace_gen.formats.settings import validated
from hspace_gen.records.asset import Pinned
from hspace_gen.records.frame import DEPTH_UNIT, FLOW_NAMES, VISIBILITY_NAMES
from hspace_gen.records.job import Job
from hspace_gen.records.overrides import Strict
from hspace_gen.records.plan import SEQUENCE_NAME, Plan, Split

FORMAT_VERSION = 1
INDEX_FILE, BODY_FILE, BUILTIN_FOLDER = "dataset.json", "body.npz", "builtin"


class BodyIdentity(Strict):
    name: str
    version: int | None
    """Of the bake; a licensed model is known by its hash alone."""
    sha256: str

    @classmethod
    def of(cls, body: BodyModel) -> "BodyIdentity":
        return cls(name=body.name, version=BODY_VERSION if body.name == BODY_NAME else None, sha256=body.sha256)


class Index(Strict):
    format_version: int = FORMAT_VERSION
    complete: bool = False
    job: Job
    body: BodyIdentity
    joint_names: tuple[str, ...]
    joint_parents: tuple[int, ...]
    keypoint_names: tuple[str, ...] = KEYPOINT_NAMES
    part_names: tuple[str, ...] = PART_NAMES
    visibility_names: tuple[str, ...] = VISIBILITY_NAMES
    depth_unit_metres: float = DEPTH_UNIT
    depth_no_hit: int = 0
    flow_names: tuple[str, ...] = FLOW_NAMES
    frames_per_sequence: int
    sequences: dict[Split, tuple[str, ...]] = Field(default={})
    """The finished ones. Until the dataset is complete there may be more, and the receipts decide."""
    assets: tuple[Pinned, ...]

    @property
    def is_excerpt(self) -> bool:
        """Whether `regenerate` made it, with only the assets of its one sequence."""
        return self.complete and sum(map(len, self.sequences.values())) < self.job.sequences

    @classmethod
    def of(cls, job: Job, body: BodyModel, assets: tuple[Pinned, ...]) -> "Index":
        names, parents = body.layout.names, body.layout.parents.tolist()
        return cls(
            job=job,
            body=BodyIdentity.of(body),
            joint_names=names,
            joint_parents=parents,
            frames_per_sequence=job.frames_per_sequence,
            assets=assets,
        )


class Receipt(Strict):
    """Written after its shard, and so the sign that a sequence is finished."""

    format_version: int = FORMAT_VERSION
    size: int
    sha256: str
    versions: dict[str, str]
    device: str
    plan: Plan
    members: dict[str, tuple[int, int]]
    """Each member's offset in the shard, and its size."""


Stored = TypeVar("Stored", Index, Receipt)


def shard_path(folder: Path, split: Split, sequence: str) -> Path:
    return folder / split / f"{sequence}.tar"


def read_index(folder: Path) -> Index:
    if not (folder / INDEX_FILE).is_file():
        raise InputError(
            f"{folder} is not a dataset: it has no {INDEX_FILE}.", "Give the folder that `generate --out` made."
        )
    return _read(Index, folder / INDEX_FILE)


def read_receipt(shard: Path) -> Receipt:
    return _read(Receipt, shard.with_suffix(".json"))


def finished_sequences(folder: Path) -> dict[Split, tuple[str, ...]]:
    """Those with a receipt and a shard."""

    def finished(split: Split) -> tuple[str, ...]:
        names = (path.stem for path in (folder / split).glob("*.json") if SEQUENCE_NAME.fullmatch(path.stem))
        return tuple(
            sorted(
                (name for name in names if shard_path(folder, split, name).is_file()), key=lambda name: int(name[1:])
            )
        )

    return {split: names for split in get_args(Split) if (names := finished(split))}


def write_index(folder: Path, index: Index) -> None:
    """With the body model, unless it is licensed, and the credits."""
    publish_bytes(folder / INDEX_FILE, index.model_dump_json(indent=1).encode())
    if index.body.name == BODY_NAME and not (folder / BODY_FILE).exists():
        publish_bytes(folder / BODY_FILE, BODY_PATH.read_bytes())
    publish_bytes(folder / "CREDITS.md", _credits(index).encode(errors="replace"))


def _credits(index: Index) -> str:
    def cell(text: str) -> str:
        """Users' words stay words, whatever Markdown would make of them."""
        return "".join(f"\\{letter}" if letter in "\\|<>[]`*&!" else letter for letter in " ".join(text.split()))

    rows = [
        f"| {cell(asset.id)} | {asset.kind} | {cell(asset.licence)} | {cell(asset.credit)} |" for asset in index.assets
    ]
    body = (
        BODY_PATH.with_name("CREDIT.md").read_text()
        if index.body.name == BODY_NAME
        else f"The body model is {index.body.name}, under its user's licence.\n"
    )
    return "\n".join(["# Credits", "", body, "| Asset | Kind | Licence | Credit |", "|---|---|---|---|", *rows, ""])


def _read(kind: type[Stored], path: Path) -> Stored:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = content["format_version"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path} is damaged or not one of hspace-gen's ({error}).", "Restore it from a copy."
        ) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads {FORMAT_VERSION}.", "Upgrade hspace-gen."
        )
    return validated(kind, content, path)
