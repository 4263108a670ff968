"""The tasks that make one sequence."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from hspace_gen.body.smpl import open_body
from hspace_gen.catalogue.folder import store_folder
from hspace_gen.catalogue.store import Store
from hspace_gen.dataset.index import BUILTIN_FOLDER
from hspace_gen.dataset.members import encode_sample, sample_key
from hspace_gen.dataset.writer import shard_writer
from hspace_gen.labels.samples import samples
from hspace_gen.pipeline.tasks import Task, Workflow
from hspace_gen.planning.draw import Draw
from hspace_gen.planning.planner import plan_sequence
from hspace_gen.planning.staging import set_stage
from hspace_gen.records.job import BUILTIN, Job
from hspace_gen.records.plan import Plan
from hspace_gen.rendering.renderers import device_name, render

MOST_ENCODERS = 8
REPORT_EVERY = 8
"""Frames."""


def dataset_store(folder: Path, catalogues: tuple[str, ...]) -> Store:
    """Where a dataset's assets are: the built-in ones with it, and the user's in their catalogues."""
    return Store(
        (folder.resolve() / BUILTIN_FOLDER, *(store_folder(Path(name)) for name in catalogues if name != BUILTIN))
    )


def planning(draw: Draw) -> Workflow[Plan]:
    return (yield Task("plan", partial(_plan, draw)))


def rendering(plan: Plan, job: Job, store: Store, folder: Path) -> Workflow[None]:
    yield Task("render", partial(render_sequence, plan, job, store, folder.resolve()), wants_gpu=True)


def _plan(draw: Draw) -> Plan:
    return plan_sequence(open_body(draw.job.body), draw)


def render_sequence(
    plan: Plan, job: Job, store: Store, folder: Path, has_gpu: bool = False
) -> Generator[int, None, None]:
    """Write the shard and its receipt, yielding counts of finished frames."""
    body, device = open_body(job.body), device_name(job, has_gpu)
    stage = set_stage(body, plan, job, store)
    views = None if job.image.renderer == "none" else render(stage, job, has_gpu)
    with shard_writer(folder, plan, device) as add:
        for done, (key, members) in enumerate(_encoded(plan.sequence, samples(body, stage, job, views)), 1):
            add(key, members)
            if done % REPORT_EVERY == 0:
                yield REPORT_EVERY
    yield job.frames_per_sequence % REPORT_EVERY


def _encoded(sequence: str, views: Iterable[tuple[int, int, dict[str, Any]]]) -> Iterator[tuple[str, dict[str, bytes]]]:
    """In order. Threads encode the last few samples while the next one is drawn."""
    threads = min(
        int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0))), MOST_ENCODERS
    )  # Ray sets it to the task's CPUs
    pending: deque[tuple[str, Future[dict[str, bytes]]]] = deque()
    with ThreadPoolExecutor(threads) as encoders:
        for frame, camera, values in views:
            pending.append((sample_key(sequence, camera, frame), encoders.submit(encode_sample, values)))
            if len(pending) > threads:
                key, members = pending.popleft()
                yield key, members.result()
        yield from ((key, members.result()) for key, members in pending)
