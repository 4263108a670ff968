"""The settings that keep a local Ray to itself. They have to be in place before Ray is imported."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hspace_gen.files import CACHE_VARIABLE, cache_folder

NO_REPORTING = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or `uv run` would upload the working directory
}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
"""Otherwise Ray opens a socket towards a public address to learn its own, and listens on every interface."""
_CREDENTIALS = (".aws", ".config/gcloud", ".config/fsspec")
"""What workers need of the user's home to reach object storage."""
_LONGEST_TEMPORARY_PATH = 24
"""Ray's sockets lie deep in its folder, and a socket's path has room for 107 bytes."""


@contextmanager
def private_environment() -> Iterator[Path]:
    """The environment for Ray's processes, for as long as it takes to start them. Gives a folder that outlives it.

    They get a home of their own. Its empty cluster configuration stops Ray from probing cloud metadata addresses.
    """
    parent = tempfile.gettempdir()
    home = Path(tempfile.mkdtemp(prefix="hspace", dir=parent if len(parent) <= _LONGEST_TEMPORARY_PATH else "/tmp"))
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    (home / ".ray").mkdir(0o700)
    (home / ".ray" / "auth_token").touch(0o600)
    (home / ".ray" / "auth_token").write_text(secrets.token_hex(32))  # Ray would announce one that it made itself
    before = dict(os.environ)
    private = {
        CACHE_VARIABLE: str(cache_folder()),
        "HOME": str(home),
        "MESA_SHADER_CACHE_DIR": str(cache_folder() / "shaders"),
    }
    for name in _CREDENTIALS:
        if (Path.home() / name).exists():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).symlink_to(Path.home() / name)
    os.environ |= private
    try:
        yield home
    finally:
        for name in private:
            os.environ.pop(name)
        os.environ |= before


def start_janitor(home: Path) -> subprocess.Popen[bytes]:
    """Leaving its context has it clear up, and so does the death of this process."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("janitor.py")), str(os.getpid()), str(home)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
