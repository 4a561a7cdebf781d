"""Run a workload in a scratch view of the file system, so that it can't change the user's files.

`mirror` holds what the workload wrote. `stdlib`, `imports` and `libraries` send file operations
there, `children` does the same in child processes, and `guard` stops any that they missed.
"""

from __future__ import annotations

from pathlib import Path

from . import children, guard, imports, libraries, stdlib
from .changes import Change
from .errors import WriteRefused
from .view import View

__all__ = ["Change", "View", "WriteRefused", "enter", "join"]


def enter(scratch: Path) -> View:
    """Put this process, for good, in a view that `View.create` has made, and go to its project."""
    view = join(scratch)
    view.reset()
    return view


def join(scratch: Path) -> View:
    """Put this process in the view that another one has entered."""
    view = View(scratch)
    for part in (stdlib, imports, libraries, children, guard):
        part.install(view)
    return view
