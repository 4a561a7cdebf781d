"""End the processes that have left a child's process group: `strays.py MARK`.

A guard runs this file as a script once pinprobe is dead, so it imports nothing of pinprobe's.
"""

import contextlib
import os
import sys

import psutil

MARK = "PINPROBE_GUARD"
"""In the environment of all that a child starts, even a daemon that has lost its parent."""


def end(mark: str, group: int) -> None:
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        # On macOS, psutil 7.2.2 raises SystemError where it may not read an environment.
        with contextlib.suppress(psutil.Error, OSError, SystemError):
            # The group counts too: macOS hides the environments of its own programs.
            ours = os.getpgid(process.pid) == group or process.environ().get(MARK) == mark
            if ours and process not in found:
                found |= {process, *process.children(recursive=True)}
    for process in found:
        with contextlib.suppress(psutil.Error):
            if process.pid not in (os.getpid(), group):
                process.kill()


if __name__ == "__main__":
    end(sys.argv[1], os.getpgid(0))
