"""Put a model back as it was built. That costs nothing, where a new model costs a new trace."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from . import structure
from .data import draws
from .data.sources import Batch, named
from .interface import backend, keras
from .interface.nests import each, is_float


def value_of(variable: Any) -> Any:
    """Return a copy, which stays as it is when the variable changes."""
    array = backend().to_array(variable)
    is_copy = isinstance(array, np.ndarray) and array.flags.owndata and array is not variable
    return array if is_copy else np.array(array)


def as_tensors(x: Any) -> Any:
    def convert(leaf: Any) -> Any:
        if not isinstance(leaf, np.ndarray):
            return leaf
        return backend().to_tensor(leaf.astype("float32") if leaf.dtype == "float64" else leaf)

    return each(convert, x)


class State:
    def __init__(self, model: Any, batch: Batch) -> None:
        self.model = model
        if not model.built or not model.weights:
            # A model with its own train_step may have no `call`, and builds its parts itself.
            with contextlib.suppress(Exception), backend().scope_of(model):
                model(as_tensors(named(batch)["x"]))
        keras.build_optimizer(model)
        self.trainable = list(model.trainable_weights)
        # Scalars and integers here are metrics and the states of random generators.
        self.kept = [w for w in model.non_trainable_weights if is_float(w) and len(w.shape)]
        self.names = structure.names([*self.trainable, *self.kept])
        self._weights = [(w, value_of(w)) for w in [*self.trainable, *self.kept]]
        self._slots = {id(v): value_of(v) for v in self._optimizer_variables()}

    def restore(self, nudge: float = 0.0, pattern: int = 0) -> None:
        backend().sync(self.model)
        for weight, value in self._weights:
            weight.assign(draws.nudged(value, nudge, pattern))
        for variable in self._optimizer_variables():
            first = self._slots.get(id(variable))
            variable.assign(np.zeros_like(value_of(variable)) if first is None else first)
        draws.restart()
        keras.reset_states(self.model)
        self.model.reset_metrics()

    def _optimizer_variables(self) -> list[Any]:
        optimizers = keras.optimizers_of(self.model)
        return [v for optimizer in optimizers for v in keras.optimizer_variables(optimizer)]
