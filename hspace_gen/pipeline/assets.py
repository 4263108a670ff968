"""Adding assets to a catalogue, listing them and showing them."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hspace_gen.body.model import BODY_NAME
from hspace_gen.body.smpl import open_body
from hspace_gen.builtin.files import BuiltinAsset, builtin_assets, builtin_folder
from hspace_gen.catalogue.folder import Catalogue
from hspace_gen.catalogue.sources import Source, find_files
from hspace_gen.catalogue.store import Store
from hspace_gen.drawing.maps import save_floor_plans
from hspace_gen.drawing.previews import save_film_strip, save_person_preview
from hspace_gen.drawing.sheets import save_sheet
from hspace_gen.errors import HspaceError, InputError, suggest
from hspace_gen.files import AnyPath
from hspace_gen.formats.settings import Model
from hspace_gen.geometry.mesh import GAMMA
from hspace_gen.pipeline.preparing import Request, prepare_each
from hspace_gen.pipeline.tasks import Runner, Task, Workflow
from hspace_gen.records.asset import Kind, Manifest, Prepared, Provenance
from hspace_gen.records.motion import Clip
from hspace_gen.records.overrides import Overrides
from hspace_gen.records.person import RiggedPerson
from hspace_gen.records.plan import AssetRef
from hspace_gen.records.survey import Sky, Survey


@dataclass(frozen=True)
class Added:
    path: Path
    manifest: Manifest
    facts: dict[str, Any]
    is_new: bool


def add_assets(
    runner: Runner,
    kind: Kind,
    paths: Sequence[Path],
    folder: str | AnyPath,
    provenance: Provenance,
    overrides: Overrides,
    body: str = BODY_NAME,
) -> tuple[list[Added], list[HspaceError]]:
    """What went in, and what was refused. An asset that is there already takes only what was explicitly given."""
    files = find_files(paths, kind)
    open_body(body)
    catalogue = Catalogue.open(folder, create=True)
    known = {
        (manifest.source_sha256, manifest.part): manifest for manifest in catalogue.manifests() if manifest.kind == kind
    }
    earlier = {manifest.source_sha256: manifest.overrides for manifest in known.values()}
    sources: list[Source] = []
    requests: dict[str, Request] = {}
    refused: list[HspaceError] = []
    for path in files:
        try:
            source = Source.of(path, kind)
            merged = _updated(earlier.get(source.sha256, Overrides()), overrides)
            _require_side_files(source, kind, merged)
        except InputError as error:
            refused.append(error)
        else:
            sources.append(source)
            requests.setdefault(source.sha256, Request(catalogue, kind, source, merged, body))

    results = dict(zip(requests, prepare_each(runner, list(requests.values())), strict=True))
    added = []
    for source in sources:  # in the order given, so that ids do not depend on which task finished first
        result = results[source.sha256]
        if isinstance(result, HspaceError):
            refused.append(result)
            continue
        for part, prepared in result.items():
            old = known.get((source.sha256, part))
            new = _updated(old or _first_manifest(kind, source, part), provenance)
            new = new.model_copy(update={"overrides": _updated(new.overrides, overrides)})
            known[source.sha256, part] = new if new == old else catalogue.enter(new, source)
            added.append(Added(source.path, known[source.sha256, part], prepared.facts, old is None))
    return added, refused


def builtin_catalogue(runner: Runner) -> Catalogue:
    """Generates the files that the cache lacks. They are prepared when a job first uses them."""
    catalogue = Catalogue.open(builtin_folder(), create=True)
    present = {manifest.id for manifest in catalogue.manifests()}

    def make(asset: BuiltinAsset, scratch: Path) -> Workflow[None]:
        name, content = yield Task("make", partial(asset.file))
        (scratch / name).write_bytes(content)
        source = Source.of(scratch / name, asset.kind)
        catalogue.enter(_updated(_first_manifest(asset.kind, source, ""), asset.provenance), source)

    if missing := [asset for asset in builtin_assets() if asset.id not in present]:
        runner.meter.expect("make", len(missing), "assets")
        with tempfile.TemporaryDirectory() as scratch:
            runner.run_all(make(asset, Path(scratch)) for asset in missing)
    return catalogue


def request_for(catalogue: Catalogue, manifest: Manifest, body: str) -> Request:
    return Request(catalogue, manifest.kind, manifest, manifest.overrides, body)


def prepare_all(runner: Runner, entries: Sequence[tuple[Catalogue, Manifest]], body: str) -> list[Prepared]:
    """Each entry as it is prepared for this body and its manifest's overrides, which is done now if it has not been."""
    results, prepared = prepare_each(runner, [request_for(*entry, body) for entry in entries]), []
    for result, (catalogue, manifest) in zip(results, entries, strict=True):
        if isinstance(result, HspaceError):
            raise result
        if manifest.part not in result:
            raise InputError(
                f"the asset '{manifest.id}' of {catalogue.folder} has no part '{manifest.part}'.",
                suggest(manifest.part, result),
            )
        prepared.append(result[manifest.part])
    return prepared


def list_assets(catalogue: Catalogue) -> list[dict[str, Any]]:
    """Each manifest, with what was worked out for the default body."""
    listed = []
    for manifest in catalogue.manifests():
        prepared = (catalogue.prepared(request_for(catalogue, manifest, BODY_NAME).key) or {}).get(manifest.part)
        overrides = manifest.overrides.model_dump(mode="json", exclude_defaults=True)
        listed.append(
            manifest.model_dump(mode="json") | {"overrides": overrides, "facts": prepared.facts if prepared else {}}
        )
    return listed


def show_asset(runner: Runner, catalogue: Catalogue, asset_id: str, out: Path) -> Path:
    manifest, body = catalogue.manifest(asset_id), open_body(BODY_NAME)
    asset = AssetRef(id=asset_id, sha256=prepare_all(runner, [(catalogue, manifest)], BODY_NAME)[0].sha256)
    store = Store((catalogue.store_folder,))
    if manifest.kind == "scan":
        return save_person_preview(out / "poses.png", body, store.load(RiggedPerson, asset))
    if manifest.kind == "motion":
        return save_film_strip(out / "film_strip.png", body, store.load(Clip, asset))
    if manifest.kind == "sky":
        return save_sheet(
            out / "sky.png",
            [(255 * (store.load(Sky, asset).radiance / 2).clip(0, 1) ** (1 / GAMMA)).astype("uint8")],
            1,
        )
    return save_floor_plans(out / "floor_plan.png", store.load(Survey, asset))


def _first_manifest(kind: Kind, source: Source, part: str) -> Manifest:
    stem = source.path.stem.encode(errors="replace").decode()
    name = f"{stem}-{part}" if part else stem
    safe = (
        "".join(letter if letter.isprintable() and letter not in "/\\" else "_" for letter in name).lstrip(".")[:100]
        or kind
    )
    return Manifest(id=safe, kind=kind, source=source.path.name, source_sha256=source.sha256, part=part, subject=name)


def _updated(model: Model, given: Provenance | Overrides) -> Model:
    return model.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})


def _require_side_files(source: Source, kind: Kind, overrides: Overrides) -> None:
    if source.missing and kind != "motion" and not overrides.allow_missing_texture:
        raise InputError(
            f"{source.path} names {source.missing[0]}, which is missing.",
            "Put it in or below the file's folder, or pass --allow-missing-texture to do without.",
        )
