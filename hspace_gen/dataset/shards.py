"""Finds members in a stored shard."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Int

from hspace_gen.dataset.index import read_versioned
from hspace_gen.errors import HspaceError
from hspace_gen.files import AnyPath, read_range

REPAIR = "Delete the shard and run `generate` again."


@dataclass(frozen=True)
class Shard:
    """A receipt's table of members, compact enough to keep for a million frames."""

    path: AnyPath
    modified: int
    members: dict[str, int]
    places: Int[np.ndarray, "views members 2"]

    @classmethod
    def open(cls, path: AnyPath, keys: list[str]) -> "Shard":
        if not path.exists():
            raise HspaceError(f"{path} is missing.", "Run `generate` again.")
        modified, receipt, size = _modified(path), read_versioned(path.with_suffix(".json")), path.stat().st_size
        try:
            if receipt["size"] != size:
                raise HspaceError(f"{path} has {size} bytes, but its receipt says {receipt['size']}.", REPAIR)
            stored = receipt["members"]
            members = [name.partition(".")[2] for name in stored if name.startswith(f"{keys[0]}.")]
            places = np.array([[stored[f"{key}.{member}"] for member in members] for key in keys], np.int64)
        except (LookupError, TypeError, ValueError) as error:
            raise HspaceError(f"the receipt of {path} lacks {error}.", REPAIR) from error
        return cls(path, modified, {member: column for column, member in enumerate(members)}, places)

    @property
    def is_stale(self) -> bool:
        """Whether it has been made again since."""
        try:
            return _modified(self.path) != self.modified
        except FileNotFoundError:
            return True

    def read(self, view: int, member: str) -> bytes:
        return read_range(self.path, *self.places[view, self.members[member]].tolist())


def _modified(path: AnyPath) -> int:
    """Asking object storage would double the cost of each read."""
    return path.stat().st_mtime_ns if isinstance(path, Path) else 0
