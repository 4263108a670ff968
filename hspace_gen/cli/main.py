"""`hspace-gen`. Each command imports what it needs when it runs, so that help comes at once."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from hspace_gen.cli import assets, options
from hspace_gen.errors import HspaceError

app = Typer(
    help="Synthetic video of clothed, moving people, with exact 3D labels.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
bake = Typer(help="Remake the data files that ship with the package.", no_args_is_help=True)
app.add_typer(assets.app, name="assets")
app.add_typer(bake, name="bake")
OutFile = Annotated[Path, Option("--out", metavar="FILE")]


@app.command()
def generate(
    job: Annotated[str, Argument(help="A job file, or the name of a packaged job (demo).")],
    out: options.Out,
    changes: options.Changes = None,
    address: Annotated[
        str | None,
        Option(metavar="RAY", help="A Ray cluster whose nodes share this disk. A private local Ray by default."),
    ] = None,
    workers: options.Workers = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the job and say how large it is.")] = False,
) -> None:
    """Make a dataset, or resume one."""
    from hspace_gen.cli.console import ray_runner
    from hspace_gen.pipeline.doctor import check_renderer
    from hspace_gen.pipeline.generate import generate, open_inputs
    from hspace_gen.planning.jobs import load_job

    resolved = load_job(job, changes or [])
    image = resolved.image
    size = f"{resolved.sequences} sequences of {resolved.frames_per_sequence} frames at {image.width}x{image.height}"
    if dry_run:
        open_inputs(resolved)
        print(f"{size}: {resolved.sequences * resolved.frames_per_sequence} frames.")
        return
    if not address:
        check_renderer(resolved)
    try:
        with ray_runner(address, workers) as runner:
            result = generate(runner, resolved, out)
    except KeyboardInterrupt:
        print("Stopped. Finished sequences are kept, and the same command resumes.", file=sys.stderr)
        raise
    for sequence, error in result.failures.items():
        options.report(error, f"{sequence}: ")
        print(
            f"       To repeat it: hspace-gen regenerate {shlex.quote(str(out))} {sequence} --out {sequence}",
            file=sys.stderr,
        )
    print(f"Finished {result.finished} of {size} ({result.made} in this run).\nDataset: {out.resolve()}")
    if result.contact_sheet:
        print(f"Contact sheet: {result.contact_sheet.resolve()}")
    if result.finished < resolved.sequences:
        raise Exit(1)


@app.command()
def regenerate(
    dataset: Path,
    sequence: Annotated[str, Argument(help="Such as s000012.")],
    out: options.Out,
    changes: options.Changes = None,
    catalogue: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Where a catalogue is now, if it has moved.")
    ] = None,
    body: options.Body = None,
    views: Annotated[bool, Option(help="Draw a contact sheet and a map of paths and cameras.")] = True,
) -> None:
    """Make one sequence again in this process. --set may change image, labels and fps."""
    from hspace_gen.cli.console import serial_runner
    from hspace_gen.pipeline.regenerate import regenerate

    with serial_runner() as runner:
        result = regenerate(
            runner,
            dataset,
            sequence,
            out,
            changes or [],
            catalogue or [],
            options.body_name(body) if body else None,
            views,
        )
    verdicts = {
        True: "has the same bytes as the original",
        False: "differs from the original; the receipts name each one's libraries and device",
        None: "is written",
    }
    print(f"{result.shard} {verdicts[result.matches]}.", *result.views, sep="\n")


@app.command()
def verify(dataset: Path, body: options.Body = None, workers: options.Workers = None) -> None:
    """Check that a dataset is complete, that its hashes hold, and that its labels agree with its pixels."""
    from hspace_gen.cli.console import ray_runner
    from hspace_gen.pipeline.verify import verify

    with ray_runner(workers=workers) as runner:
        faults = verify(runner, dataset, body)
    if faults:
        raise HspaceError(
            f"{dataset} has faults:", "\n".join([*faults, "Delete the faulty shards and run `generate` again."])
        )
    print(f"{dataset} is complete and sound.")


@app.command()
def fit(
    scan: Path,
    out: options.Out,
    body: options.Body = None,
    up: options.Up = None,
    facing: options.Facing = None,
    units: options.Units = None,
) -> None:
    """Fit the body to one scan, and write the fit, the rigged person and a preview."""
    from hspace_gen.pipeline.fit import fit_to_folder

    result = fit_to_folder(scan, out, options.overrides(up, facing, units), options.body_name(body))
    print(f"{scan}: {result.up} is up, it faces {result.facing}, and one unit is {result.metres_per_unit:.4g} m.")
    print(
        f"Chamfer distance {result.chamfer_mm:.1f} mm; {result.outside_share:.1%} of the body lies outside.",
        f"See {out / 'preview.png'}.",
    )


@app.command()
def doctor() -> None:
    """Say whether this machine can render, on which device, and what to install if not."""
    from hspace_gen.catalogue.models import has_models
    from hspace_gen.files import cache_folder
    from hspace_gen.pipeline.doctor import check_rendering

    print(f"Rendering works on {check_rendering()}.\nCache: {cache_folder()}")
    print(
        "The keypoint detector is there."
        if has_models()
        else "The first fit will download the keypoint detector; `assets fetch models` does it now."
    )


@app.command()
def install_cycles() -> None:
    """Install Blender's path tracer, for `renderer: cycles`, into an environment of its own in the cache."""
    from hspace_gen.rendering.with_cycles import install_cycles

    print(f"Cycles is installed in {install_cycles()}.")


@bake.command("body")
def bake_body(out: OutFile) -> None:
    """Bake the body model from Anny. Needs the `bake` extra."""
    from importlib.util import find_spec

    from hspace_gen.body.bake import bake

    if not find_spec("anny"):
        raise HspaceError("baking needs Anny, which is not installed.", "In a clone, run: pip install '.[bake]'")
    bake(out)


@bake.command("prior")
def bake_prior(motions: list[Path], out: OutFile) -> None:
    """Measure the pose prior and the joint limits from motion files."""
    from hspace_gen.pipeline.baking import bake_prior_from_motions

    bake_prior_from_motions(motions, out)


def main() -> None:
    try:
        app(prog_name="hspace-gen")
    except (HspaceError, OSError) as error:
        shown = error if isinstance(error, HspaceError) else HspaceError(f"{error}.")
        options.report(shown)
        sys.exit(shown.exit_status)
