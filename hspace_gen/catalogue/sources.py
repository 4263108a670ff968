"""An asset's file, with the files that it names."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hspace_gen.catalogue.delivery import Parcel
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath, file_sha256, publish_bytes
from hspace_gen.formats.high_range import SKY_SUFFIXES
from hspace_gen.formats.makehuman import WARDROBE_SUFFIXES, is_skin, item_side_files
from hspace_gen.formats.meshes import MESH_SUFFIXES, mesh_side_files
from hspace_gen.formats.motions import MOTION_SUFFIXES, motion_side_files
from hspace_gen.formats.reading import reading
from hspace_gen.records.asset import Kind

SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "scan": MESH_SUFFIXES,
    "motion": MOTION_SUFFIXES,
    "scene": MESH_SUFFIXES,
    "sky": SKY_SUFFIXES,
    "wardrobe": WARDROBE_SUFFIXES,
}
_SIDE_FILES = {
    "scan": mesh_side_files,
    "scene": mesh_side_files,
    "motion": motion_side_files,
    "wardrobe": item_side_files,
}
_UNSUPPORTED = (".usdz", ".blend", ".c3d")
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
            named = _SIDE_FILES[kind](path) if kind in _SIDE_FILES else {}
        found = tuple(dict.fromkeys(file for file in named.values() if file))
        digest = hashlib.sha256("".join(file_sha256(file) for file in (path, *found)).encode()).hexdigest()
        return cls(path, found, tuple(name for name, file in named.items() if not file), digest)

    @property
    def parcel(self) -> Parcel:
        files = [Path(os.path.abspath(file)) for file in (self.path, *self.side_files)]  # noqa: PTH100 (links stay)
        folder = Path(os.path.commonpath([file.parent for file in files]))
        return Parcel(self.sha256, folder, tuple(str(file.relative_to(folder)) for file in files))

    def copy_to(self, folder: AnyPath) -> None:
        """The file itself comes last, as the sign that all are there."""
        for name in reversed(self.parcel.names):
            publish_bytes(folder / name, (self.parcel.folder / name).read_bytes())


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
            [
                file
                for file in inside
                if file.is_file() and file.suffix.lower() in SUFFIXES[kind] + _UNSUPPORTED and _stands_alone(file)
            ]
            if path.is_dir()
            else [path]
        )
        if not found:
            raise InputError(
                f"{path} holds no {kind}.", f"A {kind} is a file that ends in one of: {', '.join(SUFFIXES[kind])}."
            )
        files += found
    return list(dict.fromkeys(files))


def _stands_alone(path: Path) -> bool:
    """Any MakeHuman material but a skin belongs to some item."""
    return path.suffix.lower() != ".mhmat" or is_skin(path)
