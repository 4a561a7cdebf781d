"""Where in the user's own code a call comes from."""

from __future__ import annotations

import functools
import os
import sys
from types import FrameType
from typing import Iterator, NamedTuple

_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep, "<")  # noqa: PTH120
_INSTALLED = ("/site-packages/", "/dist-packages/", "__autograph_generated_")
_workloads: set[str] = set()


class Site(NamedTuple):
    file: str
    line: int


def add_workload(path: str) -> None:
    """A workload is the user's even where it is installed, as one that is run with -m may be."""
    _workloads.add(path)
    is_users.cache_clear()


@functools.lru_cache(maxsize=None)
def is_users(filename: str) -> bool:
    installed = filename.startswith(_LIBRARIES) or any(part in filename for part in _INSTALLED)
    # Before TensorFlow 2.9, AutoGraph's converted code is in plain temporary files.
    return filename in _workloads or not (installed or "/tmp/tmp" in filename[-20:])


def frames() -> Iterator[FrameType]:
    """The callers, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def site() -> Site:
    """The innermost line of the user's that is running."""
    frame = next((frame for frame in frames() if is_users(frame.f_code.co_filename)), None)
    return Site(frame.f_code.co_filename, frame.f_lineno) if frame else Site("", 0)


def site_name() -> str:
    """The same on every side and machine."""
    file, line = site()
    return f"{file.rpartition('/')[2]}:{line}"


def caller() -> FrameType:
    """The innermost frame that isn't in one of our hooks."""
    return next(f for f in frames() if not f.f_code.co_filename.startswith(_LIBRARIES[1]))
