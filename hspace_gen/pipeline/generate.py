"""Making or resuming a dataset."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from hspace_gen.body.model import BodyModel
from hspace_gen.body.smpl import open_body
from hspace_gen.builtin.files import builtin_folder
from hspace_gen.catalogue.folder import Catalogue, store_folder
from hspace_gen.catalogue.store import Store
from hspace_gen.dataset.index import (
    BUILTIN_FOLDER,
    INDEX_FILE,
    BodyIdentity,
    Index,
    finished_sequences,
    read_index,
    shard_path,
    write_index,
)
from hspace_gen.dataset.reader import Dataset
from hspace_gen.drawing.overlays import save_contact_sheet
from hspace_gen.errors import HspaceError, InputError
from hspace_gen.files import holds_files, publish_bytes, sweep_abandoned
from hspace_gen.pipeline.assets import builtin_catalogue, prepare_all
from hspace_gen.pipeline.sequences import dataset_store, planning, rendering
from hspace_gen.pipeline.tasks import Runner, Workflow
from hspace_gen.planning.casting import check_splits, sequence_split, weights
from hspace_gen.planning.draw import Draw
from hspace_gen.records.asset import Pinned
from hspace_gen.records.job import BUILTIN, Job
from hspace_gen.records.plan import Split, sequence_name

CONTACT_SHEET = "contact_sheet.png"
HOPELESS = 10
"""A run stops when this many sequences have failed and none has succeeded."""


@dataclass(frozen=True)
class Report:
    made: int
    finished: int
    failures: dict[str, HspaceError]
    contact_sheet: Path | None


def generate(runner: Runner, job: Job, out: Path) -> Report:
    index = _resumed(job, out) if (out / INDEX_FILE).exists() else _begun(runner, job, out)
    done = {name for names in finished_sequences(out).values() for name in names}
    missing = [number for number in range(job.sequences) if sequence_name(number) not in done]
    store = dataset_store(out, job.catalogues)
    if missing:
        write_index(out, index.model_copy(update={"complete": False}))
        _gather_assets(index, store, out)
        _clear_unfinished(job, missing, out)
        runner.meter.expect("plan", len(missing), "sequences")
        runner.meter.expect("render", len(missing) * job.frames_per_sequence, "frames")

    def sequence(number: int) -> Workflow[None]:
        plan = yield from planning(Draw.of(job, number, index.assets, store))
        yield from rendering(plan, job, store, out)

    made = 0
    failures: dict[str, HspaceError] = {}
    try:
        for place, result in runner.run(sequence(number) for number in missing if made or len(failures) < HOPELESS):
            if isinstance(result, HspaceError):
                failures[sequence_name(missing[place])] = result
            else:
                made += 1
    finally:
        finished = finished_sequences(out)
        count = sum(map(len, finished.values()))
        write_index(out, index.model_copy(update={"sequences": finished, "complete": count == job.sequences}))
    return Report(
        made,
        count,
        dict(sorted(failures.items())),
        save_contact_sheet(Dataset(out), out / CONTACT_SHEET),
    )


def open_inputs(job: Job) -> tuple[BodyModel, list[Catalogue]]:
    """The body model and the user's catalogues."""
    return open_body(job.body), [
        Catalogue.open(Path(name)) for name in dict.fromkeys(job.catalogues) if name != BUILTIN
    ]


def _begun(runner: Runner, job: Job, out: Path) -> Index:
    """Choose the assets, prepare those that need it, and pin them."""
    if holds_files(out):
        raise InputError(f"{out} holds something that is not a dataset.", "Give a new or an empty folder.")
    body, own = open_inputs(job)
    builtin = [builtin_catalogue(runner)] if BUILTIN in job.catalogues else []
    entries = [(catalogue, manifest) for catalogue in builtin + own for manifest in catalogue.manifests()]
    chosen = [
        (entry, weight)
        for entry, weight in zip(entries, weights(job, [manifest for _, manifest in entries]), strict=True)
        if weight
    ]
    for name, count in Counter(manifest.id for (_, manifest), _ in chosen).items():
        if count > 1:
            raise InputError(
                f"{count} of the job's assets have the id '{name}'.",
                "Change the id in one manifest, or remove that asset.",
            )
    prepared = prepare_all(runner, [entry for entry, _ in chosen], job.body)
    pinned = tuple(
        Pinned.of(manifest, one, weight)
        for ((_, manifest), weight), one in zip(chosen, prepared, strict=True)
        if job.motions.props or not one.facts.get("needs_prop")
    )
    check_splits(job, pinned)
    return Index.of(job, body, pinned)


def _gather_assets(index: Index, store: Store, out: Path) -> None:
    """Fail now if one is missing.

    Another machine would fit the built-in scans differently, so the dataset keeps those.
    """
    for asset in index.assets:
        name = f"{asset.sha256}.npz"
        built_in = store_folder(builtin_folder()) / name
        if BUILTIN in index.job.catalogues and built_in.exists() and not (out / BUILTIN_FOLDER / name).exists():
            publish_bytes(out / BUILTIN_FOLDER / name, built_in.read_bytes())
        store.path(asset.ref)


def _clear_unfinished(job: Job, missing: list[int], out: Path) -> None:
    """A shard without its receipt may come from another plan, and a receipt without its shard describes nothing."""
    for split in get_args(Split):
        sweep_abandoned(out / split)
    for number in missing:
        shard = shard_path(out, sequence_split(job.splits, number), sequence_name(number))
        shard.with_suffix(".json").unlink(missing_ok=True)
        shard.unlink(missing_ok=True)


def _resumed(job: Job, out: Path) -> Index:
    """The stored index, if the job is the same but for more sequences and for where its files now are."""
    index = read_index(out)
    if index.is_excerpt:
        raise InputError(f"{out} holds one regenerated sequence, and cannot grow.", "Give a new folder.")
    free = {"catalogues", "body"} | ({"sequences"} if job.sequences >= index.job.sequences else set())
    changes = list(
        _differences(index.job.model_dump(mode="json", exclude=free), job.model_dump(mode="json", exclude=free))
    )
    changes += ["the body model"] * (BodyIdentity.of(open_body(job.body)).sha256 != index.body.sha256)
    changes += ["the number of catalogues"] * (len(job.catalogues) != len(index.job.catalogues))
    if changes:
        raise InputError(
            f"{out} was made by another job, which differs in {'; '.join(changes)}.",
            "Give a new folder. Only `sequences` may grow.",
        )
    check_splits(job, index.assets)
    return index.model_copy(update={"job": job})


def _differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for name in old:
            yield from _differences(old[name], new[name], f"{key}.{name}".lstrip("."))
    elif old != new:
        yield f"{key} (was {old}, now {new})"
