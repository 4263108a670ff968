"""Runs the pipeline's tasks on Ray."""

import logging
import math
import os
import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from hspace_gen.cluster.private import LOOPBACK_ONLY, NO_REPORTING, private_environment, start_janitor
from hspace_gen.cluster.shares import gpu_task_share
from hspace_gen.errors import HspaceError, InputError, OutageError
from hspace_gen.pipeline.tasks import Event, Node, Outcome, Task

TIMEOUT = 900.0
"""Seconds that a running task may stay silent."""
OBJECT_STORE_BYTES = 256 * 2**20
"""Plans, fits and freshly prepared assets pass through it, but no frames."""
SURVEY_SECONDS = 10
"""How often a cluster's nodes are counted again."""
_JOB_VARIABLE = "RAY_JOB_CONFIG_JSON_ENV_VAR"
"""Set for the entry point of a Ray job."""


@dataclass
class _Flight:
    ticket: int
    patience: float
    deadline: float = math.inf
    """A task that waits for its turn has none."""


class RayExecutor:
    """On a private Ray, or on the cluster at `address`, or on that of the Ray job that this process is.

    Nothing starts until there is a task.
    """

    def __init__(self, address: str | None = None, workers: int | None = None, timeout: float | None = None) -> None:
        if "://" in (address or ""):
            raise InputError(
                f"{address} is not the address of a cluster's head.",
                "On one of its nodes, give HOST:PORT or auto. From elsewhere, use `ray job submit -- hspace-gen ...`.",
            )
        self._address = address or ("auto" if _JOB_VARIABLE in os.environ else None)
        self._workers, self._timeout = workers, timeout or TIMEOUT
        self._running: dict[Any, _Flight] = {}
        self._surveyed: tuple[float, list[dict[str, Any]]] = -math.inf, []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def _ray(self) -> Any:
        os.environ |= NO_REPORTING | ({} if self._address else LOOPBACK_ONLY)
        quiet: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
        if self._address:
            import ray

            try:
                ray.init(address=self._address, **quiet)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise HspaceError(f"no Ray cluster answers at {self._address}: {error}", "Check --address.") from error
        else:
            with private_environment() as home:
                self._cleanup.enter_context(start_janitor(home))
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
    def _remote(self) -> Any:
        remote = self._ray.remote(max_retries=0, max_calls=0)  # the runner retries, and workers stay warm
        from hspace_gen.cluster.worker import run_task

        return remote(run_task)

    @cached_property
    def _disk(self) -> Any:
        if not self._address:
            return None
        here = self._on(self._ray.get_runtime_context().get_node_id())
        remote = self._ray.remote(num_cpus=0, max_concurrency=4, max_restarts=-1, max_task_retries=3, **here)
        from hspace_gen.cluster.worker import DriversDisk

        return remote(DriversDisk).remote()

    def _on(self, node_id: str) -> dict[str, Any]:
        strategy = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
        return {"scheduling_strategy": strategy(node_id, soft=False)}

    def _working_nodes(self) -> list[dict[str, Any]]:
        if time.monotonic() > self._surveyed[0] + SURVEY_SECONDS:
            nodes = [node for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
            self._surveyed = time.monotonic(), nodes
        return self._surveyed[1]

    def nodes(self) -> list[Node]:
        self._surveyed = -math.inf, []
        if self._address and not self._working_nodes():
            raise OutageError(f"no node of the cluster at {self._address} has a CPU.", "Start a worker node first.")
        return [
            Node(
                node["NodeID"],
                f"{node['NodeManagerHostname']} {node['NodeID'][:6]}",
                int(node["Resources"].get("GPU", 0)),
            )
            for node in (self._working_nodes() if self._address else [])
        ]

    @property
    def slots(self) -> int:
        nodes = [node["Resources"] for node in self._working_nodes()]
        share = gpu_task_share(nodes)[1]
        count = sum(node.get("GPU", 0) * int(1 / share) if share else node["CPU"] for node in nodes)
        return int(min(count, self._workers or count))

    @property
    def capacity(self) -> int:
        if self._address and self._workers:
            return self._workers
        return 2 * max(int(sum(node["Resources"]["CPU"] for node in self._working_nodes())), 1)

    def start(self, ticket: int, task: Task) -> None:
        cpus, gpus = gpu_task_share(node["Resources"] for node in self._working_nodes()) if task.wants_gpu else (1, 0)
        options = {"name": task.stage, "num_cpus": cpus, "num_gpus": gpus}
        if task.node:
            options |= {"num_cpus": 1, "num_gpus": task.node.gpus * task.wants_gpu, **self._on(task.node.id)}
        spare = 1 if self._address or not self._workers else len(os.sched_getaffinity(0)) // self._workers
        stream = self._remote.options(**options).remote(task, cpus * max(spare, 1), self._disk)
        self._running[stream] = _Flight(ticket, self._timeout * task.patience)

    def wait(self) -> tuple[int, Event]:
        ready: list[Any] = []
        while not ready:
            if stream := self._overdue():
                self._ray.cancel(stream, force=True)
                flight = self._running.pop(stream)
                error = HspaceError(
                    f"a task was silent for {flight.patience:g} s.", "If it is only slow, raise --timeout."
                )
                return flight.ticket, Outcome(error=error, seconds=flight.patience, lost=True)
            ready, _ = self._ray.wait(list(self._running), timeout=1)
        flight = self._running.pop(ready[0])
        event = self._next_event(ready[0])
        if not isinstance(event, Outcome):
            flight.deadline = time.monotonic() + flight.patience
            self._running[ready[0]] = flight  # now last in line
        return flight.ticket, event

    def _overdue(self) -> Any:
        """A task past its deadline, unless it has spoken while the driver was busy."""
        late = (stream for stream, flight in self._running.items() if flight.deadline < time.monotonic())
        return next((stream for stream in late if not self._ray.wait([stream], timeout=0.1)[0]), None)

    def _next_event(self, stream: Any) -> Event:
        try:
            return self._ray.get(next(stream))
        except self._ray.exceptions.RayTaskError as error:
            problem = f"a worker cannot run the task: {error.cause!r}"
            return Outcome(error=OutageError(problem, "Install this release of hspace-gen on every node."))
        except (self._ray.exceptions.RayError, StopIteration) as error:
            problem = f"a worker died: {(str(error).strip().splitlines() or ['it said nothing'])[0]}"
            return Outcome(error=HspaceError(problem, "If memory ran out, lower --workers."), lost=True)
