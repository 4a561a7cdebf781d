"""See the gradients that `fit` really applies, without undoing the fusions in its graph."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator

import numpy as np

from ...interface import backend
from ...interface.base import Tap
from ...interface.keras import precision
from . import optimizers

LARGEST, LIGHT = 5_000_000, 200_000


class GradientRecorder:
    """Copies each gradient on its way to the optimizer."""

    def __init__(self, model: Any, weights: list[Any]) -> None:
        self._indices = {id(weight): index for index, weight in enumerate(weights)}
        self._seen: set[int] = set()
        self.sparse: set[int] = set()
        sizes = [int(np.prod(weight.shape)) for weight in weights]
        self.is_light = sum(sizes) <= LIGHT
        # Under loss scaling, whether gradients arrive scaled depends on the release.
        able = len(backend().replicas_of(model) or ()) < 2 and precision(model) != "float16"
        self._taps: dict[int, Tap] = {
            index: backend().tap(weight.shape)
            for index, weight in enumerate(weights)
            if able and sizes[index] <= LARGEST
        }
        optimizers.listeners.append(self._copy)
        model.train_function = None

    def remove(self) -> None:
        optimizers.listeners.remove(self._copy)

    def gradients(self) -> dict[int, Any]:
        read = {index: self._taps[index].read() for index in sorted(self._seen)}
        return {index: gradient for index, gradient in read.items() if gradient is not None}

    @contextlib.contextmanager
    def _copy(self, optimizer: Any, pairs: optimizers.Pairs) -> Iterator[None]:
        for gradient, weight in pairs:
            index = self._indices.get(id(weight), -1)
            if hasattr(gradient, "dense_shape"):
                self.sparse.add(index)
            if gradient is not None and index in self._taps:
                self._seen.add(index)
                self._taps[index].write(gradient)
        yield
