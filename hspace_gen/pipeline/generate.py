"""Making or resuming a dataset."""

import itertools
import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

from hspace_gen.dataset.index import (
    INDEX_FILE,
    RELEASE,
    Index,
    finished_sequences,
    name_gaps,
    read_index,
    shard_path,
    stored_sequences,
    unfinished,
    write_index,
)
from hspace_gen.dataset.reader import Dataset
from hspace_gen.drawing.summaries import CONTACT_SHEET, save_contact_sheet
from hspace_gen.errors import HspaceError, InputError, OutageError, explained
from hspace_gen.files import AnyPath, holds_files, publish_bytes, remove, sweep_abandoned
from hspace_gen.pipeline.builtin_scans import keep_builtin_scans
from hspace_gen.pipeline.doctor import check_nodes
from hspace_gen.pipeline.pinning import new_index
from hspace_gen.pipeline.resuming import resumed_index, with_this_release
from hspace_gen.pipeline.revising import check_revision, revise
from hspace_gen.pipeline.sequences import Studio, planning, rendering
from hspace_gen.pipeline.tasks import Runner, Workflow
from hspace_gen.records.job import Job
from hspace_gen.records.plan import Split, sequence_name

HOPELESS, OUTAGES = 20, 3
"""A run stops when this many sequences have failed and none is finished, or after this many outages in a row."""


@dataclass
class Run:
    made: int = 0
    finished: int = 0
    failures: dict[str, HspaceError] = field(default_factory=dict)
    gaps: tuple[str, ...] = ()
    report: AnyPath | None = None
    contact_sheet: AnyPath | None = None
    outage: HspaceError | None = None
    """What kept the run from recording its end. The receipts still tell what is finished."""


def generate(
    runner: Runner,
    job: Job,
    out: AnyPath,
    replace: Sequence[str] = (),
    drop: Sequence[str] = (),
    accept_release: bool = False,
) -> Run:
    is_new = not holds_files(out)
    if not is_new and not (out / INDEX_FILE).exists():
        raise InputError(f"{out} holds something that is not a dataset.", "Give a new or an empty folder.")
    if is_new:
        check_nodes(runner, out, job)
        index = new_index(runner, job)
        check_revision(index, replace, drop)
        with suppress(FileExistsError):  # another run began at the same time
            write_index(out, index, replace=False)
    index = resumed_index(job, out)
    revision = check_revision(index, replace, drop)
    revising = bool(revision.replaced or revision.dropped)
    studio, run = Studio.of(job, out), Run()
    if revising or next(unfinished(job.sequences, finished_sequences(out)), None) is not None:
        index = with_this_release(index, out, accept_release)
        if not is_new:
            check_nodes(runner, out, job)
        keep_builtin_scans(index, out)
        studio.store.require(asset.ref for asset in index.usable_assets if not asset.needs(revision.dropped))
        index = revise(index, revision, out) if revising else index
        write_index(out, index.model_copy(update={"complete": False}))
    elif job.catalogues != read_index(out).job.catalogues:
        studio.store.require(asset.ref for asset in index.usable_assets)
    try:
        _make_missing(runner, studio, index, out, run)
    finally:
        try:
            _conclude(runner, index, out, run)
        except Exception as error:
            if not (outage := explained(error)):
                raise
            run.outage = outage
    return run


def _make_missing(runner: Runner, studio: Studio, index: Index, out: AnyPath, run: Run) -> None:
    _clear_unfinished(out)
    job, finished, plan_task, outages = index.job, finished_sequences(out), planning(studio, index), 0
    run.finished = sum(map(len, finished.values()))
    if missing := job.sequences - run.finished:
        runner.meter.expect("plan", missing, "sequences")
        runner.meter.expect("render", missing * job.frames_per_sequence, "frames")

    def sequence(number: int) -> Workflow[None]:
        nonlocal outages
        try:
            yield rendering(studio, (yield plan_task(number)), out)
        except HspaceError as error:
            run.failures[sequence_name(number)] = error.with_traceback(None)
            outages += isinstance(error, OutageError)
        else:
            run.made, run.finished, outages = run.made + 1, run.finished + 1, 0

    def has_hope(_: int) -> bool:
        return outages < OUTAGES and bool(run.finished or len(run.failures) < HOPELESS)

    for _ in runner.run(map(sequence, itertools.takewhile(has_hope, unfinished(job.sequences, finished)))):
        pass


def _clear_unfinished(out: AnyPath) -> None:
    """A shard without its receipt may come from another plan, and a receipt without its shard describes nothing."""
    for split in get_args(Split):
        sweep_abandoned(out / split)
        shards, receipts = stored_sequences(out, split)
        for name in shards ^ receipts:
            shard = shard_path(out, split, name)
            if not (shard.exists() and shard.with_suffix(".json").exists()):  # another run may just have finished it
                remove(shard.with_suffix(".json"))
                remove(shard)


def _conclude(runner: Runner, index: Index, out: AnyPath, run: Run) -> None:
    finished = finished_sequences(out)
    # Another run may have revised or extended it meanwhile.
    index = max(index, read_index(out), key=lambda one: (len(one.revisions), one.job.sequences))
    run.failures = dict(sorted(run.failures.items()))
    run.finished, run.gaps = sum(map(len, finished.values())), name_gaps(unfinished(index.job.sequences, finished))
    write_index(out, index.model_copy(update={"sequences": finished, "complete": not run.gaps, "gaps": run.gaps}))
    for split in finished:
        sweep_abandoned(out / split)
    summary = runner.tally.summary() | {
        "release": RELEASE,
        "sequences": run.made,
        "frames": run.made * index.frames_per_sequence,
        "failures": {name: str(error) for name, error in run.failures.items()},
        "gaps": run.gaps,
    }
    report = out / "reports" / f"{runner.tally.began:%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:6]}.json"
    publish_bytes(report, json.dumps(summary, indent=1).encode())
    run.report = report
    run.contact_sheet = save_contact_sheet(Dataset(out), out / CONTACT_SHEET)
