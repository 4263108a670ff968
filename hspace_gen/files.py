"""Where the package keeps files, and how it writes them so that a final name always means a whole file."""

import hashlib
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

PACKAGE_FOLDER = Path(__file__).parent
CACHE_VARIABLE = "HSPACE_GEN_CACHE"
PARTIAL_SUFFIX = ".partial"
ABANDONED_SECONDS = 600


def cache_folder() -> Path:
    """The home of downloads and of whatever can be rebuilt."""
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("hspace-gen")).resolve()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def publish(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """Open a file that takes its name only once it is whole. Without `replace`, one that is already there wins."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if replace:
            partial.replace(path)
        else:
            try:
                path.hardlink_to(partial)  # unlike a rename, it fails if the name is taken
            except OSError:  # or if the file system has no links
                if not path.exists():
                    partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)


def publish_bytes(path: Path, content: bytes) -> None:
    with publish(path) as file:
        file.write(content)


def holds_files(folder: Path) -> bool:
    """Whether something other than an empty folder is there. Leftovers of an interrupted write do not count."""
    return folder.is_file() or any(path.suffix != PARTIAL_SUFFIX for path in folder.glob("*"))


def sweep_abandoned(folder: Path) -> None:
    """Delete what killed writers left. A live writer's file has changed lately."""
    for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                path.unlink()
