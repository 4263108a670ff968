"""Progress bars and messages."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from rich import progress
from rich.console import Console
from rich.text import Text

from hspace_gen.cluster.executor import RayExecutor
from hspace_gen.pipeline.tasks import Runner, SerialExecutor

if TYPE_CHECKING:
    from hspace_gen.dataset.reader import Dataset

RATE_SECONDS = 120
SMALL_PIXELS, LABELS_AS_PIXELS = 4 * 10**8, 2 * 10**4


class _Rate(progress.ProgressColumn):
    def render(self, task: progress.Task) -> Text:
        seconds = task.finished_time or task.elapsed
        rate = task.completed / seconds if task.finished and seconds else task.speed
        return Text(f"{rate:.3g} {task.fields['unit']}/s" if rate else "")


class Bars:
    """One bar for each stage, with its rate and the time left."""

    def __init__(self, display: progress.Progress) -> None:
        self._display = display
        self._stages: dict[str, tuple[progress.TaskID, int]] = {}

    def expect(self, stage: str, count: int, unit: str) -> None:
        self._display.start()
        bar, total = self._stages.get(stage) or (self._display.add_task(stage, unit=unit), 0)
        self._stages[stage] = bar, total + count
        self._display.update(bar, total=total + count)

    def advance(self, stage: str, count: int) -> None:
        if stage in self._stages:
            self._display.advance(self._stages[stage][0], count)


@contextmanager
def _bars() -> Iterator[Bars]:
    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        _Rate(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    display = progress.Progress(
        *columns, console=Console(stderr=True), speed_estimate_period=RATE_SECONDS, refresh_per_second=2
    )
    try:
        yield Bars(display)
    finally:
        if display.tasks:
            display.stop()


@contextmanager
def ray_runner(
    address: str | None = None, workers: int | None = None, timeout: float | None = None
) -> Iterator[Runner]:
    with _bars() as bars, RayExecutor(address, workers, timeout) as executor:
        yield Runner(executor, bars)


@contextmanager
def serial_runner() -> Iterator[Runner]:
    with _bars() as bars:
        yield Runner(SerialExecutor(), bars)


def runner_for(
    dataset: "Dataset", address: str | None, workers: int | None, reads_pixels: bool = True
) -> AbstractContextManager[Runner]:
    """Starting Ray takes longer than going through a small dataset."""
    image = dataset.index.job.image
    is_small = (
        len(dataset.sequences) < 2
        or len(dataset) * max(image.width * image.height * reads_pixels, LABELS_AS_PIXELS) < SMALL_PIXELS
    )
    return serial_runner() if is_small and not address and not workers else ray_runner(address, workers)
