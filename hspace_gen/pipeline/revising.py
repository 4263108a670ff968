"""Gets a dataset past a bad sequence or a bad asset."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from hspace_gen.dataset.index import Index, Revision, finished_sequences, read_receipt, shard_path, write_index
from hspace_gen.errors import InputError, suggest
from hspace_gen.files import REQUESTS_AT_ONCE, AnyPath, remove
from hspace_gen.planning.casting import check_splits


def check_revision(index: Index, replace: Sequence[str], drop: Sequence[str]) -> Revision:
    """Without the assets that are already dropped, so that the same command can be run again."""
    for name in replace:
        index.sequence_number(name)
    known = {asset.id for asset in index.assets}
    for name in drop:
        if name not in known:
            raise InputError(f"the dataset has no asset '{name}'.", suggest(name, known))
    dropped = tuple(asset.id for asset in index.usable_assets if asset.id in drop)
    check_splits(index.job, [asset for asset in index.usable_assets if not asset.needs(dropped)])
    return Revision(replaced=tuple(dict.fromkeys(replace)), dropped=dropped)


def revise(index: Index, revision: Revision, out: AnyPath) -> Index:
    """Discard the sequences that it affects, and only then record it: a record always holds for every shard."""
    shards = [shard_path(out, split, name) for split, names in finished_sequences(out).items() for name in names]

    def is_affected(shard: AnyPath) -> bool:
        return shard.stem in revision.replaced or bool(
            revision.dropped and {asset.id for asset in read_receipt(shard).plan.assets} & set(revision.dropped)
        )

    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as readers:
        affected = [shard for shard, found in zip(shards, readers.map(is_affected, shards), strict=True) if found]
    index = index.model_copy(update={"complete": False})
    write_index(out, index)
    for shard in affected:
        remove(shard.with_suffix(".json"))
        remove(shard)
    revision = revision.model_copy(update={"discarded": tuple(shard.stem for shard in affected)})
    index = index.model_copy(update={"revisions": (*index.revisions, revision)})
    write_index(out, index)
    return index
