"""Writes a sequence's shard and its receipt."""

import hashlib
import io
import platform
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import Any, BinaryIO

from hspace_gen.dataset.index import Receipt, shard_path
from hspace_gen.errors import HspaceError
from hspace_gen.files import AnyPath, publish, publish_bytes
from hspace_gen.records.plan import Plan

_LIBRARIES = ("hspace-gen", "numpy", "scipy", "imagecodecs", "moderngl", "cma", "embreex")
AddSample = Callable[[str, dict[str, bytes]], None]


@contextmanager
def tar_writer(file: BinaryIO, group: str = "") -> Iterator[AddSample]:
    """WebDataset's layout. Members have no time and no owner, so the bytes repeat."""
    with tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as tar:

        def add(key: str, members: dict[str, bytes]) -> None:
            for name, content in members.items():
                header = tarfile.TarInfo(f"{key}.{name}")
                header.size, header.gname = len(content), group
                tar.addfile(header, io.BytesIO(content))

        yield add


@contextmanager
def shard_writer(folder: AnyPath, plan: Plan, device: str) -> Iterator[AddSample]:
    """Nothing is published unless the block ends well.

    If another attempt got there first, its shard stays. That attempt may have died before its receipt, so members
    carry a hash of the plan as their group's name, which tells whether this one can stand in.
    """
    path, mark = shard_path(folder, plan.split, plan.sequence), hashlib.sha256(plan.model_dump_json().encode())
    try:
        with publish(path, replace=False) as file:
            with tar_writer(file, mark.hexdigest()[:16]) as add:
                yield add
            contents, _ = _contents(file)
    except FileExistsError:
        if path.with_suffix(".json").exists():
            return
        with path.open("rb") as stored:
            contents, group = _contents(stored)
        if group != mark.hexdigest()[:16]:
            raise HspaceError(f"another run is writing {path} from another plan.", "Run the command again.") from None
    receipt = Receipt(versions=_versions(), device=device, plan=plan, **contents)
    publish_bytes(path.with_suffix(".json"), receipt.model_dump_json().encode())


def _contents(file: Any) -> tuple[dict[str, Any], str]:
    """What a receipt says of a shard, and its members' group."""
    file.seek(0)
    with tarfile.open(fileobj=file, mode="r:") as tar:
        members = tar.getmembers()
    file.seek(0)
    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    places = {member.name: (member.offset_data, member.size) for member in members}
    return {"size": file.tell(), "sha256": sha256, "members": places}, members[0].gname


@cache
def _versions() -> dict[str, str]:
    machine = {"python": platform.python_version(), "machine": platform.machine()}
    return machine | {name: version(name) for name in _LIBRARIES}
