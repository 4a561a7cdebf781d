"""All that touches a framework. Each has a folder, whose `load` returns its `Backend`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..protocol import Setup

if TYPE_CHECKING:
    from .base import Backend

_loaded: list[Backend] = []


def load(setup: Setup) -> Backend:
    from .. import view
    from . import tensorflow

    # First, since Keras writes its settings as it is imported.
    files = view.enter(Path(setup.view)) if setup.view else None

    _loaded.append({"tensorflow": tensorflow}[setup.backend].load(setup))
    if files:
        backend().contain(files)
    return backend()


def backend() -> Backend:
    """The one that this worker has loaded."""
    return _loaded[0]
