"""All that touches a framework. Each has a folder, whose `load` returns its `Backend`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..protocol import Setup

if TYPE_CHECKING:
    from .base import Backend

_loaded: list[Backend] = []


def load(setup: Setup) -> Backend:
    from . import tensorflow

    _loaded.append({"tensorflow": tensorflow}[setup.backend].load(setup))
    return backend()


def backend() -> Backend:
    """The one that this worker has loaded."""
    return _loaded[0]
