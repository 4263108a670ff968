import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import hspace_gen
from benchmarks.harness import ASSETS_VARIABLE
from hspace_gen.body.model import load_body
from hspace_gen.catalogue.models import fetch_models
from hspace_gen.files import CACHE_VARIABLE, cache_folder, locate
from hspace_gen.fitting.detector import load_detector
from hspace_gen.pipeline.generate import generate
from hspace_gen.planning.jobs import load_job
from hspace_gen.rendering.with_cycles import require_cycles
from tests.running import SMALL_JOB, TINY_CHANGES, run, serial
from tests.servers import S3Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")
threadpool_limits(1, "blas")
USERS_CACHE = cache_folder()


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """An empty cache, but for the detector."""
    folder = tmp_path_factory.mktemp("cache")
    shutil.copytree(fetch_models(), folder / "models")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(folder))
        yield folder


@pytest.fixture
def blender(monkeypatch):
    """Cycles, in the user's own cache, since it is too large to install for each run."""
    monkeypatch.setenv(CACHE_VARIABLE, str(USERS_CACHE))
    require_cycles()


@pytest.fixture(scope="session")
def assets():
    if not os.environ.get(ASSETS_VARIABLE):
        pytest.skip(f"needs the real assets: set {ASSETS_VARIABLE}")
    return Path(os.environ[ASSETS_VARIABLE]).resolve()


@pytest.fixture(scope="session")
def body():
    return load_body()


@pytest.fixture(scope="session")
def detector(cache):
    return load_detector(cache / "models")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A small dataset from the built-in assets, made by the command on Ray."""
    folder = tmp_path_factory.mktemp("demo") / "dataset"
    run("generate", "demo", "--out", folder, *SMALL_JOB)
    return hspace_gen.open_dataset(folder)


@pytest.fixture(scope="session")
def real_catalogue(assets, tmp_path_factory):
    """With no word on units, up axes or facing."""
    folder = tmp_path_factory.mktemp("real") / "catalogue"
    scans = ["hsrd_0042_man.glb", "nathan_midstride_cm.glb", "valid_White_F_2_Medi.glb"]
    run(
        "assets",
        "add",
        "scan",
        *(assets / "scans" / name for name in scans),
        "--catalogue",
        folder,
        "--licence",
        "CC-BY-4.0",
    )
    run("assets", "add", "motion", assets / "motions/accad", assets / "motions/cmu_amc/16", "--catalogue", folder)
    run(
        "assets", "add", "scene", assets / "scenes/sponza.glb", assets / "scenes/small_house.glb", "--catalogue", folder
    )
    return folder


@pytest.fixture(scope="session")
def real(real_catalogue):
    job = real_catalogue.parent / "job.yaml"
    job.write_text(
        "{sequences: 2, seconds: 3, fps: 2, catalogues: [catalogue], people: {count: 5}, "
        "cameras: {corner: 4, track: 1}, image: {width: 480, height: 270}}"
    )
    run("generate", job, "--out", job.with_name("dataset"))
    return hspace_gen.open_dataset(job.with_name("dataset"))


@pytest.fixture(params=["demo", "real"])
def dataset(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def tiny(demo, tmp_path_factory):
    """Six sequences of two frames, made in this process with nothing in the way."""
    folder = tmp_path_factory.mktemp("tiny") / "dataset"
    generate(serial(), load_job("demo", TINY_CHANGES), folder)
    return hspace_gen.open_dataset(folder)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        bucket = locate("s3://test")
        bucket.fs.mkdir("test")
        bucket.fs.pipe("test/ready", b"yes")
        yield bucket
    server.stop()
