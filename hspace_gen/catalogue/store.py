"""Prepared assets, kept under the hash of their content."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from hspace_gen.errors import InputError
from hspace_gen.files import publish_bytes
from hspace_gen.records.plan import AssetRef
from hspace_gen.records.storage import Record, pack, unpack

KEPT_IN_MEMORY = 16
"""Of each kind of asset."""


@dataclass(frozen=True)
class Store:
    """Folders of `<sha256>.npz`."""

    folders: tuple[Path, ...]

    def path(self, asset: AssetRef) -> Path:
        for folder in self.folders:
            if (path := folder / f"{asset.sha256}.npz").is_file():
                return path
        raise InputError(
            f"the asset '{asset.id}' ({asset.sha256[:12]}) is in none of: {', '.join(map(str, self.folders))}.",
            "If its catalogue has moved, name the new place with --catalogue.",
        )

    def load(self, kind: type[Record], asset: AssetRef) -> Record:
        return _loader(kind)(self.path(asset), asset.id)  # type: ignore[arg-type]


def put(folder: Path, record: Any) -> str:
    """Store a record, and return its hash."""
    content = pack(record)
    sha256 = hashlib.sha256(content).hexdigest()
    publish_bytes(folder / f"{sha256}.npz", content)
    return sha256


@cache
def _loader(kind: type[Record]) -> Callable[[Path, str], Record]:
    """One cache for each kind, so that a run through many small motions does not push out the scene."""
    return lru_cache(KEPT_IN_MEMORY)(partial(_load, kind))


def _load(kind: type[Record], path: Path, name: str) -> Record:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != path.stem:
        raise InputError(
            f"the asset '{name}' is damaged: {path} does not match its hash.",
            "Restore that file, or delete it and add the asset again.",
        )
    return unpack(kind, content)
