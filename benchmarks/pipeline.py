"""The time of each stage of a sequence, and frames a second, in one process and without Ray."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import print_table, real_catalogue, timed
from hspace_gen import open_dataset
from hspace_gen.body.model import load_body
from hspace_gen.catalogue.store import Store
from hspace_gen.dataset.index import Index, write_index
from hspace_gen.dataset.members import encode_sample, sample_key
from hspace_gen.dataset.writer import shard_writer
from hspace_gen.labels.frames import Labeller
from hspace_gen.planning.planner import Draw, plan_sequence
from hspace_gen.planning.staging import set_stage
from hspace_gen.records.asset import Pinned
from hspace_gen.records.job import Job
from hspace_gen.rendering.device import describe, open_context
from hspace_gen.rendering.raster import render

STAGES = ("plan", "stage", "render", "label", "encode", "write")
CASES = (
    ("sponza", {"corner": 4}),
    ("small_house", {"corner": 4}),
    ("sponza", {"orbit": 1}),
    ("small_house", {"orbit": 1}),
)


def main() -> None:
    assets, store = real_catalogue()
    header = ("Scene", "Cameras", *STAGES, "CPU ms a frame", "Frames/s", "Read, frames/s")
    title = f"Five people, 3 s at 30 fps, 1280x720, on {describe(open_context())}. Stages in CPU ms a frame."
    print_table(title, header, (measure(assets, store, scene, cameras) for scene, cameras in CASES))


def measure(assets: list[Pinned], store: Store, scene: str, cameras: dict[str, int]) -> list[Any]:
    job = Job.model_validate({"sequences": 1, "seconds": 3, "people": {"count": 5}, "cameras": cameras})
    assets = [asset for asset in assets if asset.kind != "scene" or asset.id == scene]
    with tempfile.TemporaryDirectory() as scratch:
        seconds: Counter[str] = Counter()
        wall, last = time.perf_counter(), time.process_time()
        for stage in _make_sequence(job, assets, store, Path(scratch)):
            seconds[stage], last = seconds[stage] + time.process_time() - last, time.process_time()  # type: ignore[assignment]
        wall = time.perf_counter() - wall
        write_index(Path(scratch), Index.of(job, load_body(), tuple(assets)))
        _, reading = timed(lambda: [(frame.rgb.shape, frame.labels.time) for frame in open_dataset(scratch)])
    frames = job.frames_per_sequence
    kinds = ", ".join(f"{count} {kind}" for kind, count in cameras.items())
    return [
        scene,
        kinds,
        *(1000 * seconds[stage] / frames for stage in STAGES),
        1000 * seconds.total() / frames,
        frames / wall,
        frames / reading,
    ]


def _make_sequence(job: Job, assets: list[Pinned], store: Store, folder: Path) -> Iterator[str]:
    """What the plan and render tasks do, naming each step as it ends."""
    body, context = load_body(), open_context()
    plan = plan_sequence(body, Draw.of(job, 0, assets, store))
    yield "plan"
    stage = set_stage(body, plan, job, store)
    labeller = Labeller(body, stage)
    yield "stage"
    with shard_writer(folder, plan, describe(context)) as add:
        for frame, camera, images in render(context, stage):
            yield "render"
            labels = labeller.label(frame, camera, images)
            yield "label"
            members = encode_sample(images, labels, job.labels)
            yield "encode"
            add(sample_key(plan.sequence, camera, frame), members)
            yield "write"
    yield "write"
