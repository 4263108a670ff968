"""What runs in Ray's processes."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ray

from hspace_gen.catalogue.delivery import courier
from hspace_gen.pipeline.tasks import Event, Task


class DriversDisk:
    """An actor on the driver's node, for workers that cannot see its files."""

    def read(self, path: Path) -> bytes | None:
        return path.read_bytes() if path.is_file() else None


def run_task(task: Task, threads: int, disk: Any) -> Iterator[Event]:
    def read(path: Path) -> bytes:
        content = ray.get(disk.read.remote(path))
        if not isinstance(content, bytes):
            raise FileNotFoundError(path)
        return content

    # Each library reads its count when it is first used. With 0, llvmpipe draws in the calling thread.
    os.environ |= {"LP_NUM_THREADS": str(threads if threads > 1 else 0), "IGL_NUM_THREADS": str(threads)}
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if disk is not None:
        courier.set(read)
    yield from task.events(",".join(map(str, ray.get_gpu_ids())) or None)
