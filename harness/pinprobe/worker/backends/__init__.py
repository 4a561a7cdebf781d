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
    from . import jax, mlx, tensorflow, torch

    # First, since Keras writes its settings as it is imported.
    files = view.enter(Path(setup.view)) if setup.view else None

    frameworks = {"tensorflow": tensorflow, "jax": jax, "torch": torch, "mlx": mlx}
    _loaded.append(frameworks[setup.backend].load(setup))
    if files:
        backend().contain(files)
    return backend()


def backend() -> Backend:
    """The one that this worker has loaded."""
    return _loaded[0]
