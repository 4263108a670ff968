"""Work, apart from where it runs.

A workflow is a generator in the driver. It yields a task and is sent that task's result, or has its error raised
in it. An executor runs the tasks: here, one at a time, or on Ray.
"""

import traceback
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from hspace_gen.errors import HspaceError


@dataclass(frozen=True)
class Task:
    stage: str
    call: partial[Any]
    """Gives the result. A generator yields counts of finished units on the way, and returns it."""
    wants_gpu: bool = False
    """If so, `call` is told with `has_gpu` whether it got one."""

    def events(self, has_gpu: bool = False) -> Iterator["Event"]:
        """Run it. The last event is its outcome."""
        try:
            with threadpool_limits(1, "blas"):  # BLAS rounds differently on more threads
                result = self.call(has_gpu=has_gpu) if self.wants_gpu else self.call()
                if isinstance(result, Generator):
                    result = yield from result
                else:
                    yield 1
            yield Outcome(result)
        except HspaceError as error:
            yield Outcome(error=error)
        except OSError as error:
            yield Outcome(error=HspaceError(f"the {self.stage} task failed: {error}."))
        except Exception as error:
            yield Outcome(error=HspaceError(f"the {self.stage} task failed: {error!r}", traceback.format_exc()))


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: HspaceError | None = None


Event = int | Outcome
Result = TypeVar("Result")
Workflow = Generator[Task, Any, Result]


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks it takes to keep every worker busy."""

    def start(self, ticket: int, task: Task) -> None: ...

    def wait(self) -> tuple[int, Event]:
        """The next event of any started task, with that task's ticket."""


class Meter(Protocol):
    def expect(self, stage: str, count: int, unit: str) -> None:
        """That many more units are to come."""

    def advance(self, stage: str, count: int) -> None: ...


class SerialExecutor:
    capacity = 1

    def __init__(self) -> None:
        self._started: deque[tuple[int, Iterator[Event]]] = deque()

    def start(self, ticket: int, task: Task) -> None:
        self._started.append((ticket, task.events()))

    def wait(self) -> tuple[int, Event]:
        ticket, events = self._started[0]
        if isinstance(event := next(events), Outcome):
            self._started.popleft()
        return ticket, event


@dataclass(frozen=True)
class Runner:
    executor: Executor
    meter: Meter

    def run(self, workflows: Iterable[Workflow[Result]]) -> Iterator[tuple[int, Result | HspaceError]]:
        """Each workflow's place in the input, with what it returned or raised, as they finish."""
        waiting = enumerate(workflows)
        running: dict[int, tuple[Workflow[Result], Task]] = {}

        def resume(
            ticket: int, workflow: Workflow[Result], outcome: Outcome
        ) -> Iterator[tuple[int, Result | HspaceError]]:
            try:
                task = workflow.throw(outcome.error) if outcome.error else workflow.send(outcome.value)
            except StopIteration as end:
                yield ticket, end.value
            except HspaceError as error:
                yield ticket, error
            else:
                running[ticket] = workflow, task
                self.executor.start(ticket, task)

        while True:
            while (not running or len(running) < self.executor.capacity) and (fresh := next(waiting, None)):
                yield from resume(*fresh, Outcome())
            if not running:
                return
            ticket, event = self.executor.wait()
            if isinstance(event, Outcome):
                yield from resume(ticket, running.pop(ticket)[0], event)
            else:
                self.meter.advance(running[ticket][1].stage, event)

    def run_all(self, workflows: Iterable[Workflow[Result]]) -> list[Result]:
        """The results in order. The first error is raised once all have finished."""
        results = []
        for _, result in sorted(self.run(workflows), key=lambda pair: pair[0]):
            if isinstance(result, HspaceError):
                raise result
            results.append(result)
        return results
