"""Put a process in its scratch view, with TensorFlow's own file operations too."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from . import view
from .instrument.patching import when_imported


def enter(home: Path) -> None:
    """Start the view. Do it first, since Keras writes its settings as it is imported."""
    when_imported("tensorflow", partial(_redirect_tensorflow, view.enter(home)))


def join(home: Path) -> None:
    """Put a child process in the view that its parent has entered."""
    when_imported("tensorflow", partial(_redirect_tensorflow, view.join(home)))


def _redirect_tensorflow(files_view: view.View, _: Any) -> None:
    from .backends.tensorflow import files

    files.redirect_to(files_view)
