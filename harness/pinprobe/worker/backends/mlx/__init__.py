"""Keras 3 on Apple's MLX, through the keras-mlx package."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...instrument.patching import when_imported
from ...protocol import Setup

if TYPE_CHECKING:
    from ...interface.base import Backend

MODULE = "keras"
"""Not `mlx.core`, whose import ends in the middle of that of `mlx.nn`, which Keras needs."""


def prepare(setup: Setup) -> None:
    """Hide the GPU if that is asked for, without importing anything."""
    if setup.hide_plugin:
        when_imported("mlx.core", lambda mx: mx.set_default_device(mx.cpu))


def load(setup: Setup) -> Backend:
    from .backend import Mlx

    return Mlx(setup)
