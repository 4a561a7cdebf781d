"""Keras 3 on PyTorch, which picks Apple's GPU or a CUDA one by itself."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ...instrument.patching import when_imported
from ...protocol import Setup

if TYPE_CHECKING:
    from ..base import Backend

MODULE = "torch"


def prepare(setup: Setup) -> None:
    """Hide the GPU if that is asked for, without importing anything."""
    if setup.hide_plugin:
        os.environ["KERAS_TORCH_DEVICE"] = "cpu"
        when_imported("torch", hide_devices)


def load(setup: Setup) -> Backend:
    from .backend import Torch

    return Torch(setup)


def hide_devices(torch: Any) -> None:
    """Make torch deny having a GPU. Keras before 3.14 asks it, and ignores KERAS_TORCH_DEVICE."""
    for module in (torch.backends.mps, getattr(torch, "mps", None), getattr(torch, "xpu", None)):
        if module is not None:
            module.is_available = lambda: False
