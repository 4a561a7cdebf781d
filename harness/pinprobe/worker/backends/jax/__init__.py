"""Keras 3 on JAX, with or without a plugin such as jax-metal."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ...protocol import Setup

if TYPE_CHECKING:
    from ...interface.base import Backend

MODULE = "jax"


def prepare(setup: Setup) -> None:
    """Hide the GPU if that is asked for, without importing anything."""
    if setup.hide_plugin:
        os.environ.update(JAX_PLATFORMS="cpu", JAX_PLATFORM_NAME="cpu")


def load(setup: Setup) -> Backend:
    from .backend import Jax

    return Jax(setup)
