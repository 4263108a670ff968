"""`hspace-gen assets`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from hspace_gen.cli import options

app = Typer(help="Extend and inspect a catalogue of scans, motions, scenes and skies.", no_args_is_help=True)
Folder = Annotated[str, Option("--catalogue", metavar="DIR", help="The catalogue's folder, or its s3:// or gs:// URL.")]
AssetId = Annotated[str, Argument(metavar="ID")]


@app.command()
def add(
    kind: Literal["scan", "motion", "scene", "sky"],
    paths: Annotated[list[Path], Argument(help="Files, or folders to search.")],
    catalogue: Folder,
    licence: str | None = None,
    credit: str | None = None,
    tag: Annotated[list[str] | None, Option(help="A word that jobs can select by.")] = None,
    subject: Annotated[str | None, Option(help="Assets with one subject stay on one side of a split.")] = None,
    body: options.Body = None,
    up: options.Up = None,
    facing: options.Facing = None,
    units: options.Units = None,
    allow_missing_texture: Annotated[
        bool, Option("--allow-missing-texture", help="Do without a texture that is named but missing.")
    ] = False,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other override, such as fps=60.")
    ] = None,
    address: options.Address = None,
    workers: options.Workers = None,
) -> None:
    """Prepare assets and put them into a catalogue, which is made if it is new."""
    from hspace_gen.cli.console import ray_runner
    from hspace_gen.pipeline.assets import add_assets
    from hspace_gen.records.asset import Provenance

    given = {"licence": licence, "credit": credit, "tags": tag, "subject": subject}
    provenance = Provenance.model_validate({name: value for name, value in given.items() if value})
    overrides = options.overrides(up, facing, units, changes, allow_missing_texture=allow_missing_texture)
    with ray_runner(address, workers) as runner:
        added, refused = add_assets(runner, kind, paths, catalogue, provenance, overrides, options.body_name(body))
    width = max((len(one.manifest.id) for one in added), default=0)
    for one in added:
        print(
            f"{one.manifest.id:{width}}  {options.describe(one.facts) if one.is_new else f'already holds {one.path}'}"
        )
    for error in refused:
        options.report(error)
    if added:
        print(f"{sum(one.is_new for one in added)} added to {catalogue}, {len(refused)} refused.")
    if refused:
        raise Exit(1 if added else min(error.exit_status for error in refused))


@app.command("list")
def list_(catalogue: Folder, as_json: Annotated[bool, Option("--json", help="Print one JSON list.")] = False) -> None:
    """List a catalogue's assets."""
    from hspace_gen.catalogue.folder import Catalogue
    from hspace_gen.pipeline.assets import list_assets

    assets = list_assets(Catalogue.open(catalogue))
    width = max((len(asset["id"]) for asset in assets), default=0)
    lines = (
        f"{asset['kind']:6}  {asset['id']:{width}}  {asset['licence']}  {options.describe(asset['facts'])}"
        for asset in assets
    )
    print(json.dumps(assets, indent=1) if as_json else "\n".join(sorted(lines)))


@app.command()
def show(asset_id: AssetId, catalogue: Folder, out: options.Out) -> None:
    """Draw a person in three poses, a motion's film strip, a scene's floor plan, or a sky."""
    from hspace_gen.catalogue.folder import Catalogue
    from hspace_gen.cli.console import serial_runner
    from hspace_gen.pipeline.assets import show_asset

    with serial_runner() as runner:
        picture = show_asset(runner, Catalogue.open(catalogue), asset_id, out)
    print(picture)


@app.command()
def remove(asset_id: AssetId, catalogue: Folder) -> None:
    """Keep an asset out of new datasets. Existing ones can still be regenerated."""
    from hspace_gen.catalogue.folder import Catalogue

    Catalogue.open(catalogue).remove(asset_id)
    print(f"Removed {asset_id}.")


@app.command()
def fetch(pack: Literal["models"]) -> None:
    """Download a pack. `models` holds the keypoint detector, which the first fit would fetch anyway."""
    from hspace_gen.catalogue.models import fetch_models

    print(f"The pack {pack} is in {fetch_models()}.")
