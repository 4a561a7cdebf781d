"""TensorFlow 2.0 and later, with Keras 2 or 3."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...instrument.patching import around_import
from ...protocol import Setup
from . import loading

if TYPE_CHECKING:
    from ...interface.base import Backend

MODULE = "tensorflow"


def prepare(setup: Setup) -> None:
    """Get ready to see the plugin load, or to hide it, without importing anything."""
    around_import(MODULE, partial(loading.watching_plugins, setup.hide_plugin))


def load(setup: Setup) -> Backend:
    from .backend import TensorFlow

    return TensorFlow(setup, next(iter(loading.stock), None))
