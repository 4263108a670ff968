"""Binds a dataset to its job, its assets and a release."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hspace_gen.body.smpl import open_body
from hspace_gen.builtin.files import builtin_folder
from hspace_gen.catalogue.folder import Catalogue, store_folder
from hspace_gen.catalogue.store import Store, file_name
from hspace_gen.dataset.index import BUILTIN_FOLDER, RELEASE, Index, read_index
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath, names_in
from hspace_gen.pipeline.assets import builtin_catalogue, prepare_all
from hspace_gen.pipeline.tasks import Runner
from hspace_gen.planning.casting import check_splits, weights
from hspace_gen.records.asset import Pinned
from hspace_gen.records.job import BUILTIN, Job


def new_index(runner: Runner, job: Job) -> Index:
    """Choose the assets, prepare those that need it, and pin them."""
    body = open_body(job.body)
    own = [Catalogue.open(name) for name in dict.fromkeys(job.catalogues) if name != BUILTIN]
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
    free = {"catalogues", "body"} | ({"sequences"} if job.sequences >= index.job.sequences else set())
    changes = list(
        _differences(index.job.model_dump(mode="json", exclude=free), job.model_dump(mode="json", exclude=free))
    )
    changes += ["the body model"] * (open_body(job.body).sha256 != index.body.sha256)
    sources = [[name == BUILTIN for name in sorted(one.catalogues)] for one in (index.job, job)]
    changes += [f"catalogues (was {index.job.catalogues}, now {job.catalogues})"] * (
        sorted(sources[0]) != sorted(sources[1])
    )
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
