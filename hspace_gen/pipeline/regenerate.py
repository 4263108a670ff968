"""Making one sequence again, to look into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hspace_gen.body.smpl import open_body
from hspace_gen.dataset.index import (
    BUILTIN_FOLDER,
    Index,
    read_index,
    read_receipt,
    shard_path,
    write_index,
)
from hspace_gen.dataset.reader import Dataset
from hspace_gen.drawing.maps import save_top_down
from hspace_gen.drawing.overlays import save_contact_sheet
from hspace_gen.errors import InputError, suggest
from hspace_gen.files import holds_files, publish_bytes
from hspace_gen.formats.settings import validated, with_changes
from hspace_gen.pipeline.generate import CONTACT_SHEET
from hspace_gen.pipeline.sequences import dataset_store, planning, rendering
from hspace_gen.pipeline.tasks import Runner
from hspace_gen.planning.casting import sequence_split
from hspace_gen.planning.draw import Draw
from hspace_gen.planning.staging import set_stage
from hspace_gen.records.job import Job
from hspace_gen.records.plan import SEQUENCE_NAME, sequence_name
from hspace_gen.records.survey import Survey

CHANGEABLE = ("image", "labels", "fps")


@dataclass(frozen=True)
class Regenerated:
    shard: Path
    matches: bool | None
    """Whether its bytes are the original's; None if there is no original, or the settings differ."""
    views: list[Path]


def regenerate(
    runner: Runner,
    folder: Path,
    sequence: str,
    out: Path,
    changes: Sequence[str] = (),
    catalogues: Sequence[Path] = (),
    body: str | None = None,
    views: bool = True,
) -> Regenerated:
    """From the stored plan. A sequence that never finished has none, and is planned as `generate` would."""
    index = read_index(folder)
    name = SEQUENCE_NAME.fullmatch(sequence)
    if not name or int(name[1]) >= index.job.sequences or sequence != sequence_name(int(name[1])):
        raise InputError(
            f"{folder} has no sequence '{sequence}'.",
            f"Its sequences run from s000000 to {sequence_name(index.job.sequences - 1)}.",
        )
    for key in (change.partition("=")[0].partition(".")[0].strip() for change in changes):
        if key not in CHANGEABLE:
            raise InputError(f"--set cannot change '{key}', since the plan stays as it is.", suggest(key, CHANGEABLE))
    if holds_files(out):
        raise InputError(f"{out} is not empty.", "Give a new or an empty folder.")
    original = index.job.model_copy(
        update={
            "catalogues": (*(str(path.resolve()) for path in catalogues), *index.job.catalogues),
            "body": body or index.job.body,
        }
    )
    job = validated(Job, with_changes(original.model_dump(mode="json"), changes), "--set")
    model = open_body(job.body)
    if model.sha256 != index.body.sha256:
        raise InputError(
            f"{job.body} is not the {index.body.name} model that {folder} was made with.", "Name that file with --body."
        )

    store, split = dataset_store(folder, job.catalogues), sequence_split(job.splits, int(name[1]))
    shard = shard_path(folder, split, sequence)
    receipt = read_receipt(shard) if shard.with_suffix(".json").exists() else None
    if index.is_excerpt and not receipt:
        raise InputError(f"{folder} holds only one regenerated sequence.", "Give the dataset that it came from.")
    plan = (
        receipt.plan if receipt else runner.run_all([planning(Draw.of(original, int(name[1]), index.assets, store))])[0]
    )
    used = [store.path(asset) for asset in plan.assets]
    runner.meter.expect("render", job.frames_per_sequence, "frames")
    runner.run_all([rendering(plan, job, store, out)])
    for path in used:
        if path.parent.name == BUILTIN_FOLDER:
            publish_bytes(out / BUILTIN_FOLDER / path.name, path.read_bytes())
    assets = tuple(asset for asset in index.assets if asset.ref in plan.assets)
    write_index(
        out, Index.of(job, model, assets).model_copy(update={"complete": True, "sequences": {split: (sequence,)}})
    )

    drawn = []
    if views:
        floor = store.load(Survey, plan.scene).floors[plan.floor]
        drawn = [
            save_contact_sheet(Dataset(out), out / CONTACT_SHEET),
            save_top_down(out / "top_down.png", set_stage(model, plan, job, store), floor),
        ]
    remade = shard_path(out, split, sequence)
    return Regenerated(
        remade,
        read_receipt(remade).sha256 == receipt.sha256 if receipt and job == original else None,
        [path for path in drawn if path],
    )
