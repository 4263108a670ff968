"""An asset's file, with the files that it names."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hspace_gen.catalogue.delivery import Parcel
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath, file_sha256, publish_bytes
from hspace_gen.formats.high_range import SKY_SUFFIXES
from hspace_gen.formats.meshes import MESH_SUFFIXES, mesh_side_files
from hspace_gen.formats.motions import MOTION_SUFFIXES, motion_side_files
from hspace_gen.formats.reading import reading
from hspace_gen.records.asset import Kind

SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "scan": MESH_SUFFIXES,
    "motion": MOTION_SUFFIXES,
    "scene": MESH_SUFFIXES,
    "sky": SKY_SUFFIXES,
}
_UNSUPPORTED = (".fbx", ".dae", ".usdz", ".blend", ".c3d")
"""Assets too, so a folder's are named and refused instead of passed over."""


@dataclass(frozen=True)
class Source:
    path: Path
    side_files: tuple[Path, ...]
    missing: tuple[str, ...]
    sha256: str

    @classmethod
    def of(cls, path: Path, kind: Kind) -> "Source":
        with reading(path, SUFFIXES[kind]):
            named = {} if kind == "sky" else motion_side_files(path) if kind == "motion" else mesh_side_files(path)
        found = tuple(dict.fromkeys(file for file in named.values() if file))
        digest = hashlib.sha256("".join(file_sha256(file) for file in (path, *found)).encode()).hexdigest()
        return cls(path, found, tuple(name for name, file in named.items() if not file), digest)

    @property
    def parcel(self) -> Parcel:
        names = (str(file.relative_to(self.path.parent)) for file in (self.path, *self.side_files))
        return Parcel(self.sha256, self.path.parent.absolute(), tuple(names))

    def copy_to(self, folder: AnyPath) -> None:
        """The file itself comes last, as the sign that all are there."""
        for name in reversed(self.parcel.names):
            publish_bytes(folder / name, (self.path.parent / name).read_bytes())


def find_files(paths: Iterable[Path], kind: Kind) -> list[Path]:
    """The files that are named, and the assets in and below the folders, without hidden files."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.", "Check the path.")
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        found = (
            [file for file in inside if file.is_file() and file.suffix.lower() in SUFFIXES[kind] + _UNSUPPORTED]
            if path.is_dir()
            else [path]
        )
        if not found:
            raise InputError(
                f"{path} holds no {kind}.", f"A {kind} is a file that ends in one of: {', '.join(SUFFIXES[kind])}."
            )
        files += found
    return list(dict.fromkeys(files))
