"""What may differ when a dataset is taken up again."""

from collections.abc import Iterator
from typing import Any

from hspace_gen.body.smpl import open_body
from hspace_gen.dataset.index import RELEASE, Index, read_index
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath
from hspace_gen.planning.casting import check_splits
from hspace_gen.records.job import BUILTIN, Job

_SINCE_FIRST_RELEASE = {"people": {"generated", "scanned"}, "motions": {"generated"}, "scenes": {"generated"}}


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
