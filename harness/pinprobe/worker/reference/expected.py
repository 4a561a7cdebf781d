"""The values that one batch should give, and how far honest rounding could move them."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from ..data.sources import Batch
from ..interface import backend
from ..interface.nests import is_float
from ..state import value_of
from . import NotModelled, losses, network
from .graph import Node
from .layers import Pass

MOST_WEIGHTS = 3_000_000
"""Past this, NumPy would take longer and more memory than the check is worth."""


class Expected:
    """From the weights as they are now. `values` has "output", "loss" and each weight's gradient
    by its index, as far as the reference reaches; `limit` says what stopped it."""

    def __init__(
        self,
        model: Any,
        batch: Batch,
        training: bool = False,
        gradients: bool = False,
        along: Any = None,
        clock: int = 0,
    ) -> None:
        """Compute the values. With `along`, gradients are of the outputs weighted by it."""
        self._model, self._batch, self._along = model, batch, along
        self._training, self._gradients, self._clock = training, gradients, clock
        self._weights = {id(w): value_of(w) for w in model.weights if is_float(w)}
        self._variants: list[dict[Any, Any]] | None = None
        self.limit: str | None = None
        self.modal = True
        self.values = self._compute("float64", 0)

    def variants(self, key: Any) -> list[Any]:
        """Return a value in float32, with every near tie decided one way and the other."""
        if self._variants is None:
            leans = (_kink(), -_kink()) if self._gradients else (0,)
            self._variants = [self._compute("float32", lean) for lean in leans]
        return [variant[key] for variant in self._variants if key in variant]

    def _compute(self, dtype: str, lean: float) -> dict[Any, Any]:
        values: dict[Any, Any] = {}
        run = Pass(self._read, self._training, dtype, lean, self._clock)
        x, y, weights = self._batch
        try:
            if sum(value.size for value in self._weights.values()) > MOST_WEIGHTS:
                raise NotModelled("a model of this size")
            with np.errstate(all="ignore"):
                output = network.outputs(run, self._model, x)
                values["output"], self.modal = output.value, run.modal
                if self._along is not None:
                    end = (output * self._along).sum()
                else:
                    end = losses.loss(run, self._model, output, y, weights)
                    values["loss"] = end.value
                if self._gradients:
                    end.backward()
                    nodes = [run.weights.get(id(w)) for w in self._model.trainable_weights]
                    values.update((i, n.gradient) for i, n in enumerate(nodes) if n is not None)
        except NotModelled as unknown:
            self.limit = str(unknown)
        except Exception as error:  # Our surprise at a model must never count against its pair.
            self.limit = f"this model ({type(error).__name__}: {error})"
        return {key: value for key, value in values.items() if value is not None}

    def _read(self, variable: Any) -> Any:
        return self._weights[id(variable)]


def _kink() -> float:
    """Return how near a kink or a tie an element may go either way, relative to the largest."""
    runtime = backend().runtime()
    if runtime.tf32:
        return 2e-3
    return 2e-6 if all(device.type == "CPU" for device in runtime.devices) else 2e-5


def loss_from_outputs(model: Any, outputs: Any, batch: Batch) -> Any:
    """Return the loss of a model's own outputs, or None where the loss has other terms."""
    if not isinstance(outputs, np.ndarray) or outputs.ndim != 2 or len(model.losses):
        return None
    run = Pass(value_of, False, "float64", 0)
    run.squashed = bool(outputs.min() >= 0 and outputs.max() <= 1)
    with contextlib.suppress(NotModelled), np.errstate(all="ignore"):
        return losses.loss(run, model, Node(outputs.astype("float64")), *batch[1:]).value
    return None
