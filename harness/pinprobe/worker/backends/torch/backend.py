"""PyTorch as a `Backend`."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import keras
import numpy as np
import torch

from ...protocol import Device, Setup
from .. import backend
from ..base import Tap
from ..keras3.backend import Keras3, Ran
from . import placement

SAMPLERS = "rand randn randint rand_like randn_like normal bernoulli multinomial poisson"


class Torch(Keras3):
    native_samplers = [(torch, SAMPLERS), (torch.nn.functional, "dropout dropout2d")]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, str(torch.__version__))

    def find_device(self) -> tuple[Device, bool]:
        kind = keras.ops.zeros(()).device.type
        cuda = kind == "cuda"
        device = Device(kind.upper(), torch.cuda.get_device_name() if cuda else "")
        tf32 = cuda and torch.cuda.get_device_capability() >= (8, 0)  # cuDNN's default
        return device, tf32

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
        if self.device.type == "MPS":
            # The driver's count, since the allocator's misses what Metal's own graphs hold.
            return torch.mps.driver_allocated_memory()
        counts: Any = getattr(torch, self.device.type.lower(), None)
        return counts.memory_allocated() if hasattr(counts, "memory_allocated") else 0

    @contextlib.contextmanager
    def profile(self, scratch: Path) -> Iterator[dict[str, Any]]:
        found: dict[str, Any] = {}
        with torch.autograd.profiler.profile() as profiler:
            yield found
        events = (event for event in profiler.key_averages() if event.key.startswith("aten::"))
        ops = {event.key[6:]: event.self_cpu_time_total / 1e6 for event in events}
        found.update(ops=ops, busy=sum(ops.values()))


class _CopyTap(Tap):
    value: Any = None

    def write(self, tensor: Any) -> None:
        self.value = tensor.detach().to_dense().float().clone()

    def read(self) -> Any:
        return None if self.value is None else np.array(backend().to_array(self.value))
