"""See the gradients that `fit` really applies, without undoing the fusions in its graph."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from .. import backend
from ..base import Tap
from . import optimizers_of, precision

LARGEST, LIGHT = 5_000_000, 200_000


class GradientRecorder:
    """Copies each gradient on its way to the optimizer."""

    def __init__(self, model: Any, weights: list[Any]) -> None:
        self._indices = {id(weight): index for index, weight in enumerate(weights)}
        self._taps: dict[int, Tap] = {}
        self._seen: set[int] = set()
        self.sparse: set[int] = set()
        self._optimizers = optimizers_of(model)
        sizes = [int(np.prod(weight.shape)) for weight in weights]
        self.is_light = sum(sizes) <= LIGHT
        # Under loss scaling, whether gradients arrive scaled depends on the release.
        if len(backend().replicas_of(model) or ()) > 1 or precision(model) == "float16":
            return
        for index, weight in enumerate(weights):
            if sizes[index] <= LARGEST:
                self._taps[index] = backend().tap(weight.shape)
        for optimizer in self._optimizers:
            vars(optimizer)["apply_gradients"] = self._watching(optimizer.apply_gradients)
        model.train_function = None

    def remove(self) -> None:
        for optimizer in self._optimizers:
            vars(optimizer).pop("apply_gradients", None)

    def gradients(self) -> dict[int, Any]:
        return {index: self._taps[index].read() for index in sorted(self._seen)}

    def sums_duplicates(self) -> bool | None:
        """Whether a row looked up twice gets the update that its summed gradient would.

        Adaptive optimizers may square before or after summing. Both are right, and they differ.
        """
        kind = type(self._optimizers[0]) if self.sparse else None
        if kind is None or kind.__name__ == "SGD":
            return None
        with contextlib.suppress(Exception):
            results = []
            for rows, values in (([0, 0], [[1.0], [2.0]]), ([0], [[3.0]])):
                variable = backend().tap((2, 1))._variable  # type: ignore[attr-defined]
                gradient = backend().sparse_rows(values, rows, [2, 1])
                fresh = kind.from_config(self._optimizers[0].get_config())
                fresh.apply_gradients([(gradient, variable)])
                results.append(variable.numpy())
            return bool(np.allclose(results[0], results[1], rtol=1e-2, atol=0))
        return None

    def _watching(self, apply: Any) -> Any:
        def apply_gradients(pairs: Any, *args: Any, **kwargs: Any) -> Any:
            pairs = list(pairs)
            for gradient, weight in pairs:
                index = self._indices.get(id(weight), -1)
                if hasattr(gradient, "dense_shape"):
                    self.sparse.add(index)
                if gradient is not None and index in self._taps:
                    self._seen.add(index)
                    self._taps[index].write(gradient)
            return apply(pairs, *args, **kwargs)

        return apply_gradients
