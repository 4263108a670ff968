"""A process that clears a private Ray away once its driver is gone, however that ended.

Ray's agents would outlive a killed driver by a minute, and its folder for ever.
"""

import select
import shutil
import sys
from contextlib import suppress

import psutil

WATCH_SECONDS = 2


def main(driver: int, home: str) -> None:
    """The driver holds the other end of standard input."""
    known: set[psutil.Process] = set()
    while True:
        with suppress(psutil.Error):
            for child in psutil.Process(driver).children():
                if child != psutil.Process() and home in " ".join(child.cmdline()):
                    known |= {child, *child.children(recursive=True)}
        if select.select([sys.stdin], [], [], WATCH_SECONDS)[0]:
            break
    for process in known:
        with suppress(psutil.Error):
            process.kill()  # psutil checks that the id has not passed to another process
    shutil.rmtree(home, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
