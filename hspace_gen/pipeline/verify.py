"""Checking a whole dataset."""

from functools import partial
from pathlib import Path

from hspace_gen.dataset.reader import Dataset
from hspace_gen.dataset.verification import shard_faults
from hspace_gen.pipeline.tasks import Runner, Task, Workflow


def verify(runner: Runner, folder: Path, body: Path | None = None) -> list[str]:
    """Every fault that was found."""
    dataset = Dataset(folder, body=body)
    _ = dataset.body  # a missing or changed model is one error, not one for each shard

    def check(shard: Path) -> Workflow[list[str]]:
        return (yield Task("verify", partial(shard_faults, dataset.folder, body and body.resolve(), shard)))

    runner.meter.expect("verify", len(dataset.shards), "sequences")
    results = sorted(runner.run(map(check, dataset.shards)), key=lambda pair: pair[0])
    faults = [fault for _, result in results for fault in (result if isinstance(result, list) else [result.problem])]
    unfinished = f"only {len(dataset.shards)} of {dataset.index.job.sequences} sequences are finished"
    return faults if dataset.index.complete else [unfinished, *faults]
