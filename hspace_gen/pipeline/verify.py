"""Checking a whole dataset."""

from functools import partial

from hspace_gen.dataset.reader import Dataset
from hspace_gen.dataset.verification import sequence_faults
from hspace_gen.pipeline.tasks import Runner, Task, single

PATIENCE = 4


def verify(runner: Runner, dataset: Dataset) -> list[str]:
    """Every fault that was found."""
    _ = dataset.body  # a missing or changed model is one error, not one for each shard
    runner.meter.expect("verify", len(dataset.sequences), "sequences")
    tasks = (Task("verify", partial(sequence_faults, dataset, name), patience=PATIENCE) for name in dataset.sequences)
    results = runner.run_in_order(map(single, tasks))
    faults = [fault for result in results for fault in (result if isinstance(result, list) else [result.problem])]
    gaps = dataset.gaps
    return [f"these sequences are not finished: {', '.join(gaps)}"] * bool(gaps) + faults
