"""Keras 3 on PyTorch as a `Backend`."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any, Callable, Sequence

import keras
import numpy as np
import torch

from ...interface import backend
from ...interface.base import Tap
from ...protocol import Device, Setup
from ..keras3.backend import Keras3, Ran
from . import placement, plain

SAMPLERS = "rand randn randint rand_like randn_like normal bernoulli multinomial poisson"


class Torch(Keras3):
    native_samplers = [(torch, SAMPLERS), (torch.nn.functional, "dropout dropout2d")]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, str(torch.__version__))

    def find_device(self) -> tuple[Device, bool]:
        return plain.describe_device(keras.ops.zeros(()).device.type)

    def differentiate(
        self, function: Callable[[list[Any]], tuple[Any, Any]], values: list[Any]
    ) -> tuple[Any, list[Any]]:
        values = [value.detach().requires_grad_() for value in values]
        total, result = function(values)
        found = torch.autograd.grad(total, values, allow_unused=True, materialize_grads=True)
        return result, list(found)

    def watching(self, ran: Ran) -> contextlib.AbstractContextManager[object]:
        return placement.watching(ran)

    def watched(self, function: Callable[..., Any], *args: Any) -> Any:
        return placement.call(function, *args)

    def step_count(self, model: Any, optimizer: Any, arguments: Sequence[Any]) -> Any:
        return int(self.to_array(optimizer.iterations))

    def tap(self, shape: Sequence[int]) -> Tap:
        return _CopyTap()

    def device_memory(self) -> int:
        return plain.memory_of(self.device.type.lower())

    def profile(self, scratch: Path) -> contextlib.AbstractContextManager[dict[str, Any]]:
        return plain.profiled()


class _CopyTap(Tap):
    value: Any = None

    def write(self, tensor: Any) -> None:
        self.value = tensor.detach().to_dense().float().clone()

    def read(self) -> Any:
        return None if self.value is None else np.array(backend().to_array(self.value))
