"""PyTorch, alone or under Keras 3, which picks Apple's GPU or a CUDA one by itself."""

from __future__ import annotations

import os
from typing import Any

from ...instrument.patching import when_imported
from ...interface import is_without_keras
from ...protocol import Setup

MODULE = "torch"


def prepare(setup: Setup) -> None:
    """Hide the GPU if that is asked for, without importing anything."""
    if setup.hide_plugin:
        os.environ["KERAS_TORCH_DEVICE"] = "cpu"
        when_imported("torch", hide_devices)


def load(setup: Setup) -> Any:
    if not is_without_keras():
        from .backend import Torch

        return Torch(setup)
    from .plain import PlainTorch

    return PlainTorch(setup)


def hide_devices(torch: Any) -> None:
    """Make torch deny having a GPU. Keras before 3.14 asks it, and ignores KERAS_TORCH_DEVICE."""
    for module in (torch.backends.mps, getattr(torch, "mps", None), getattr(torch, "xpu", None)):
        if module is not None:
            module.is_available = lambda: False
