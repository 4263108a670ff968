"""Writes a sequence's shard and its receipt."""

import io
import platform
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from hspace_gen.dataset.index import Receipt, shard_path
from hspace_gen.files import file_sha256, publish, publish_bytes
from hspace_gen.records.plan import Plan

_LIBRARIES = ("hspace-gen", "numpy", "scipy", "imagecodecs", "moderngl", "cma", "embreex")


@contextmanager
def shard_writer(folder: Path, plan: Plan, device: str) -> Iterator[Callable[[str, dict[str, bytes]], None]]:
    """Gives a function that adds a sample. Nothing is published unless the block ends well.

    If another attempt got there first, its shard stays, and the receipt describes that one.
    """
    path = shard_path(folder, plan.split, plan.sequence)
    with publish(path, replace=False) as file, tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as tar:

        def add(key: str, members: dict[str, bytes]) -> None:
            for name, content in members.items():
                header = tarfile.TarInfo(f"{key}.{name}")  # no time and no owner, so the bytes repeat
                header.size = len(content)
                tar.addfile(header, io.BytesIO(content))

        yield add
    with tarfile.open(path) as stored:
        members = {member.name: (member.offset_data, member.size) for member in stored}
    versions = {"python": platform.python_version(), "machine": platform.machine()} | {
        name: version(name) for name in _LIBRARIES
    }
    receipt = Receipt(
        size=path.stat().st_size, sha256=file_sha256(path), versions=versions, device=device, plan=plan, members=members
    )
    publish_bytes(path.with_suffix(".json"), receipt.model_dump_json().encode())
