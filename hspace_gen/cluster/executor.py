"""Runs the pipeline's tasks on Ray."""

import logging
import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

from hspace_gen.cluster.private import LOOPBACK_ONLY, NO_REPORTING, private_environment
from hspace_gen.errors import HspaceError
from hspace_gen.pipeline.tasks import Event, Outcome, Task

CRASH_RETRIES = 2
MOST_TASKS_ON_A_GPU = 8
OBJECT_STORE_BYTES = 128 * 2**20
"""Only plans, fits and counts pass through it."""


class RayExecutor:
    """On a private Ray, or on the cluster at `address`. Nothing starts until there is a task."""

    def __init__(self, address: str | None = None, workers: int | None = None) -> None:
        self._address, self._workers = address, workers
        self._running: dict[Any, int] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def _ray(self) -> Any:
        os.environ |= NO_REPORTING | ({} if self._address else LOOPBACK_ONLY)
        quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if self._address:
            import ray

            try:
                ray.init(address=self._address, **quiet)
            except (ConnectionError, ValueError) as error:
                raise HspaceError(f"no Ray cluster answers at {self._address}: {error}", "Check --address.") from error
        else:
            cores = len(os.sched_getaffinity(0))
            with private_environment(threads=max(cores // (self._workers or cores), 1)) as home:
                self._cleanup.callback(shutil.rmtree, home, ignore_errors=True)
                import ray

                ray.init(
                    address="local",
                    num_cpus=self._workers,
                    include_dashboard=False,
                    object_store_memory=OBJECT_STORE_BYTES,
                    _temp_dir=str(home),
                    **quiet,
                )
        self._cleanup.callback(ray.shutdown)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as for Ctrl-C; Ray would print a crash dump
        return ray

    @cached_property
    def _resources(self) -> dict[str, float]:
        return self._ray.cluster_resources()

    @cached_property
    def _remote(self) -> Any:
        # A worker that lives on keeps its assets loaded, but also keeps drawing on the first GPU that it was given.
        several_gpus = any(node["Resources"].get("GPU", 0) > 1 for node in self._ray.nodes())
        return self._ray.remote(max_retries=CRASH_RETRIES, max_calls=int(several_gpus))(_events)

    @property
    def capacity(self) -> int:
        return self._workers if self._address and self._workers else 2 * max(int(self._resources.get("CPU", 1)), 1)

    def start(self, ticket: int, task: Task) -> None:
        gpus = self._resources.get("GPU", 0) if task.wants_gpu else 0
        share = gpus and 1 / min(max(self._resources["CPU"] // gpus, 1), MOST_TASKS_ON_A_GPU)  # encoding needs the CPUs
        self._running[
            self._remote.options(name=task.stage, num_cpus=1, num_gpus=int(share * 1000) / 1000).remote(
                task, bool(gpus)
            )
        ] = ticket

    def wait(self) -> tuple[int, Event]:
        (stream,), _ = self._ray.wait(list(self._running))
        try:
            event = self._ray.get(next(stream))
        except self._ray.exceptions.RayError as error:
            event = Outcome(
                error=HspaceError(
                    f"a worker died: {str(error).strip().splitlines()[0]}", "If memory ran out, lower --workers."
                )
            )
        return self._running.pop(stream) if isinstance(event, Outcome) else self._running[stream], event


def _events(task: Task, has_gpu: bool) -> Iterator[Event]:
    yield from task.events(has_gpu)
