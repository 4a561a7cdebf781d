"""Keras 3 on Apple's MLX, through the keras-mlx package."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...protocol import Setup

if TYPE_CHECKING:
    from ..base import Backend


def load(setup: Setup) -> Backend:
    import mlx.core as mx

    if setup.hide_plugin:
        mx.set_default_device(mx.cpu)
    from .backend import Mlx

    return Mlx(setup)
