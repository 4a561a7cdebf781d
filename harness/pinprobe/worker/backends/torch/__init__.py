"""Keras 3 on PyTorch, which picks Apple's GPU or a CUDA one by itself."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ...protocol import Setup

if TYPE_CHECKING:
    from ..base import Backend


def load(setup: Setup) -> Backend:
    if setup.hide_plugin:
        os.environ["KERAS_TORCH_DEVICE"] = "cpu"
    from .backend import Torch

    return Torch(setup)
