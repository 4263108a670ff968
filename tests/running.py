"""Two ways to run the product: its command, and its pipeline in this process."""

import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

from hspace_gen.pipeline.tasks import Runner, SerialExecutor

COMMAND = str(Path(sys.executable).with_name("hspace-gen"))
SMALL_CHANGES = ["seconds=1", "fps=4", "image.width=320", "image.height=200", "cameras.orbit=1", "people.count=3"]
SMALL_JOB = [word for change in SMALL_CHANGES for word in ("--set", change)]


def run(*arguments, status=0, wrapper=(), **options):
    result = subprocess.run(
        [*wrapper, COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=500, **options
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def serial():
    return Runner(SerialExecutor(), Mock())
