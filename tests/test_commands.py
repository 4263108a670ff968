import subprocess
import sys

import pytest

from hspace_gen.catalogue.models import fetch_models
from hspace_gen.errors import HspaceError
from hspace_gen.files import CACHE_VARIABLE
from hspace_gen.rendering.device import Device, choose_devices
from tests.running import run

SOFTWARE, HIDDEN, SECOND, FIRST = (
    Device(0, True, None),
    Device(1, False, None),
    Device(2, False, 1),
    Device(3, False, 0),
)


def test_help_needs_no_heavy_import():
    subprocess.run(
        [sys.executable, "-c", "import sys, hspace_gen.cli.main; assert not {'numpy', 'ray'} & set(sys.modules)"],
        check=True,
    )


def test_doctor_names_the_device_or_what_to_install(monkeypatch):
    assert "OpenGL" in run("doctor").stdout
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nowhere.json")
    assert "apt-get install libegl1" in run("doctor", status=1).stderr


def test_a_worker_with_a_gpu_takes_that_one_and_never_software():
    assert choose_devices([SOFTWARE, HIDDEN, SECOND, FIRST], needs_gpu=True) == [FIRST]
    assert choose_devices([SOFTWARE, HIDDEN], needs_gpu=True) == []
    assert choose_devices([SOFTWARE, HIDDEN, SECOND, FIRST], needs_gpu=False) == [FIRST, SECOND, HIDDEN, SOFTWARE]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["generate", "deom"], "neither a file nor a packaged job"),
        (["generate", "demo", "--set", "sed=1"], "Did you mean 'seed'"),
        (["generate", "demo", "--dry-run", "--set", "catalogues=nope"], "not a catalogue"),
        (["regenerate", "nowhere", "s000000"], "not a dataset"),
        (["fit", "nobody.glb"], "nobody.glb is not a file"),
        (["fit", "nobody.glb", "--up", "w"], "up: input should be"),
    ],
)
def test_bad_input_gets_one_message_and_status_2_and_writes_nothing(tmp_path, arguments, message):
    result = run(*arguments, "--out", tmp_path / "out", status=2, cwd=tmp_path)
    assert message in result.stderr
    assert result.stderr.count("error:") == 1
    assert not list(tmp_path.iterdir())


def test_a_dry_run_counts_frames_and_writes_nothing(tmp_path):
    assert "384 frames" in run("generate", "demo", "--out", tmp_path / "out", "--dry-run").stdout
    assert not list(tmp_path.iterdir())


def test_a_failed_download_says_how_to_get_the_detector(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(HspaceError, match=r"could not be downloaded.*\n.*assets fetch models"):
        fetch_models()
