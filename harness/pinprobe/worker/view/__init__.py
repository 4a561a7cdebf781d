"""Run a workload in a scratch view of the file system, so that it works without changing a file.

The system denies every other write (see `pinprobe.sandbox`). `mirror` holds what the workload
wrote. `stdlib`, `imports` and `libraries` send file operations there, and `network` sends downloads
to the gateway. Where the system denies nothing, `guard` refuses from Python what would escape.
"""

from __future__ import annotations

from pathlib import Path

from . import guard, imports, libraries, network, programs, stdlib
from .changes import FileChange
from .refusals import Refusal
from .view import View, ViewSettings

__all__ = ["FileChange", "Refusal", "View", "ViewSettings", "enter", "entered", "join"]

entered: list[View] = []
"""The view that this process is in, if any."""


def enter(scratch: Path) -> View:
    """Put this process, for good, in a view that `View.create` has made, and go to its project."""
    view = join(scratch)
    view.reset()
    return view


def join(scratch: Path) -> View:
    """Put this process in the view that another one has entered."""
    view = View(scratch)
    entered.append(view)
    for part in (stdlib, imports, libraries, programs, guard):
        part.install(view)
    if view.settings.gateway:
        network.install(view)
    return view
