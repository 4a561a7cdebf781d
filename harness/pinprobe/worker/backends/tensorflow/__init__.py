"""TensorFlow 2.0 and later, with Keras 2 or 3."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...protocol import Setup
from . import loading

if TYPE_CHECKING:
    from ..base import Backend


def load(setup: Setup) -> Backend:
    kernels = loading.import_tensorflow(setup.hide_plugin)
    from .backend import TensorFlow

    return TensorFlow(setup, kernels)
