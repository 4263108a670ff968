"""Binds a dataset to its job, its assets and a release."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hspace_gen.body.model import BODY_NAME
from hspace_gen.body.smpl import open_body
from hspace_gen.builtin.recipes import dressed, generated_assets
from hspace_gen.catalogue.folder import Catalogue, store_folder
from hspace_gen.catalogue.store import Store, file_name
from hspace_gen.dataset.index import BUILTIN_FOLDER, RELEASE, Index, read_index
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath, names_in
from hspace_gen.pipeline.assets import builtin_folder, builtin_scans, prepare_all
from hspace_gen.pipeline.tasks import Runner
from hspace_gen.planning.casting import check_splits, weights
from hspace_gen.records.asset import Kind, Pinned
from hspace_gen.records.job import BUILTIN, Job

FEWEST_LICENSED = 4
"""Generated people are made on the default body, so a licensed one gets at least this many built-in scans instead."""
_SINCE_FIRST_RELEASE = {"people": {"generated", "scanned"}, "motions": {"generated"}, "scenes": {"generated"}}


def generated_pins(job: Job) -> list[Pinned]:
    counts: dict[Kind, int] = {
        "scan": job.people.generated * (job.body == BODY_NAME),
        "motion": job.motions.generated,
        "scene": job.scenes.generated,
    }
    return [
        asset for kind, count in counts.items() if BUILTIN in job.catalogues for asset in generated_assets(kind, count)
    ]


def new_index(runner: Runner, job: Job) -> Index:
    """Choose the assets, prepare those that need it, and pin them."""
    body, generated = open_body(job.body), generated_pins(job)
    own = [Catalogue.open(name) for name in dict.fromkeys(job.catalogues) if name != BUILTIN]
    scans = max(job.people.scanned, FEWEST_LICENSED * (job.body != BODY_NAME)) * (BUILTIN in job.catalogues)
    entries = builtin_scans(runner, scans) + [(catalogue, one) for catalogue in own for one in catalogue.manifests()]
    weighed = weights(job, [*(manifest for _, manifest in entries), *generated])
    chosen = [(entry, weight) for entry, weight in zip(entries, weighed, strict=False) if weight]
    made = [(one, weight) for one, weight in zip(generated, weighed[len(entries) :], strict=True) if weight]
    for name, count in Counter([manifest.id for (_, manifest), _ in chosen] + [one.id for one, _ in made]).items():
        if count > 1:
            raise InputError(
                f"{count} of the job's assets have the id '{name}'.",
                "Change the id in one manifest, or remove that asset.",
            )
    prepared = prepare_all(runner, [entry for entry, _ in chosen], job.body)
    pinned = [
        (Pinned.of(manifest, one, weight), one.facts)
        for ((_, manifest), weight), one in zip(chosen, prepared, strict=True)
        if job.motions.props or not one.facts.get("needs_prop")
    ]
    assets = (*(asset for asset, _ in pinned), *_beside(made, pinned, job))
    check_splits(job, assets)
    return Index.of(job, body, assets)


def _beside(
    made: list[tuple[Pinned, float]], others: list[tuple[Pinned, dict[str, Any]]], job: Job
) -> Iterator[Pinned]:
    """The generated assets, dressed, and weighed so that together they are drawn no more often than the others."""
    many, few = (Counter(asset.kind for asset, _ in assets) for assets in (made, others))
    wardrobe = [(asset, facts) for asset, facts in others if asset.kind == "wardrobe"]
    for asset, weight in made:
        share = min(few[asset.kind] / many[asset.kind], 1) or 1
        weighed = asset.model_copy(update={"weight": weight * share})
        yield dressed(weighed, wardrobe, job.wardrobe.share) if wardrobe and asset.kind == "scan" else weighed


def keep_builtin_scans(index: Index, out: AnyPath) -> None:
    """Another machine would fit them differently, so the dataset holds them."""
    folder = store_folder(builtin_folder())
    cached = set(names_in(folder)) if BUILTIN in index.job.catalogues else ()
    for asset in index.usable_assets:
        if file_name(asset.sha256) in cached:
            Store((folder,)).copy(asset.ref, out / BUILTIN_FOLDER)


def resumed_index(job: Job, out: AnyPath) -> Index:
    """The stored index, if the job is the same but for more sequences and for where its files now are."""
    index = read_index(out)
    if index.is_excerpt:
        raise InputError(f"{out} holds one regenerated sequence, and cannot grow.", "Give a new folder.")
    free: dict[str, Any] = {"catalogues": True, "body": True, "sequences": job.sequences >= index.job.sequences}
    free = {key: True for key in free if free[key]} | (_SINCE_FIRST_RELEASE if index.releases[0] == "0.1.0" else {})
    changes = list(
        _differences(index.job.model_dump(mode="json", exclude=free), job.model_dump(mode="json", exclude=free))
    )
    changes += ["the body model"] * (open_body(job.body).sha256 != index.body.sha256)
    old, new = (sorted(name == BUILTIN for name in one.catalogues) for one in (index.job, job))
    changes += [f"catalogues (was {', '.join(index.job.catalogues)}, now {', '.join(job.catalogues)})"] * (old != new)
    if changes:
        raise InputError(
            f"{out} was made by another job, which differs in {'; '.join(changes)}.",
            "Give a new folder. Only `sequences` may grow.",
        )
    check_splits(job, index.usable_assets)
    return index.model_copy(update={"job": job})


def with_this_release(index: Index, out: AnyPath, accepted: bool) -> Index:
    if index.releases[-1] == RELEASE:
        return index
    if not accepted:
        raise InputError(
            f"{out} was made by release {index.releases[-1]} of hspace-gen, and this is {RELEASE}.",
            "Its new sequences could look different from the old ones. If that will do, add --accept-release.",
        )
    return index.model_copy(update={"releases": (*index.releases, RELEASE)})


def _differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for name in old:
            yield from _differences(old[name], new[name], f"{key}.{name}".lstrip("."))
    elif old != new:
        yield f"{key} (was {old}, now {new})"
