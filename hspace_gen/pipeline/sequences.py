"""The tasks that make one sequence."""

from collections.abc import Generator
from functools import partial
from pathlib import Path

from hspace_gen.body.smpl import open_body
from hspace_gen.catalogue.folder import store_folder
from hspace_gen.catalogue.store import Store
from hspace_gen.dataset.index import BUILTIN_FOLDER
from hspace_gen.dataset.members import encode_sample, sample_key
from hspace_gen.dataset.writer import shard_writer
from hspace_gen.labels.frames import Labeller
from hspace_gen.pipeline.tasks import Task, Workflow
from hspace_gen.planning.planner import Draw, plan_sequence
from hspace_gen.planning.staging import set_stage
from hspace_gen.records.job import BUILTIN, Job
from hspace_gen.records.plan import Plan
from hspace_gen.rendering.device import describe, open_context
from hspace_gen.rendering.raster import render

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
    body, context = open_body(job.body), open_context(has_gpu)
    stage = set_stage(body, plan, job, store)
    labeller = Labeller(body, stage)
    with shard_writer(folder, plan, describe(context)) as add:
        for done, (frame, camera, images) in enumerate(render(context, stage), 1):
            add(
                sample_key(plan.sequence, camera, frame),
                encode_sample(images, labeller.label(frame, camera, images), job.labels),
            )
            if done % REPORT_EVERY == 0:
                yield REPORT_EVERY
    yield job.frames_per_sequence % REPORT_EVERY
