"""JAX and MLX train through a pure function, which takes the variables' values and returns them."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any, Sequence
from unittest import mock

import keras
import numpy as np

from ...data import draws
from ...instrument.patching import wrap
from ...interface import backend
from ...interface.base import Tap
from .backend import Keras3

_taps: weakref.WeakValueDictionary[str, _OutputTap] = weakref.WeakValueDictionary()
_written: dict[str, Any] = {}
_taken: weakref.WeakKeyDictionary[Any, list[tuple[Any, Any]]] = weakref.WeakKeyDictionary()


class Stateless(Keras3):
    is_stateless = True

    def share_draws(self) -> None:
        super().share_draws()
        wrap(keras.Model, "make_train_function", _return_taps)
        wrap(keras.Model, "_purge_model_variables", _keep_values)

    def step_count(self, model: Any, optimizer: Any, arguments: Sequence[Any]) -> Any:
        with contextlib.suppress(Exception):  # A train_step of the user's may lay out other state.
            state = list(zip(model.optimizer.variables, arguments[0][2]))
            with keras.StatelessScope(state):
                return keras.ops.cast(optimizer.iterations, "int32")
        return 0

    def tap(self, shape: Sequence[int]) -> Tap:
        return _OutputTap()

    def sync(self, model: Any) -> None:
        (getattr(model, "state_sync", None) or model.jax_state_sync)()
        for variable, value in _taken.pop(model, ()):
            if variable._value is None:
                variable.assign(value)


class _OutputTap(Tap):
    """One more output of the step. MLX and jax-metal can't call back into Python."""

    def __init__(self) -> None:
        self.value: Any = None
        _taps[str(id(self))] = self

    def write(self, tensor: Any) -> None:
        _written[str(id(self))] = keras.ops.cast(tensor, "float32")

    def read(self) -> Any:
        return None if self.value is None else np.array(backend().to_array(self.value))


def _keep_values(original: Any, model: Any, *args: Any, **options: Any) -> Any:
    """Keep the variables' values, which `fit` removes until its first step has run."""
    if draws.settings.sharing:
        slots = getattr(getattr(model, "optimizer", None), "variables", ())
        variables = (*model.variables, *model.metrics_variables, *slots)
        _taken[model] = [(variable, variable._value) for variable in variables]
    return original(model, *args, **options)


def _return_taps(original: Any, model: Any, force: bool = False) -> Any:
    if not (draws.settings.sharing and _taps) or (model.train_function and not force):
        return original(model, force)
    step = model.train_step

    def train_step(state: Any, data: Any) -> Any:
        _written.clear()
        logs, state = step(state, data)
        # What was written inside a branch or a loop of JAX's can't be taken out of it.
        traces = [getattr(value, "_trace", None) for value in state[0]]
        outer = {k: v for k, v in _written.items() if getattr(v, "_trace", None) in traces}
        _written.clear()
        return (logs, outer), state

    with mock.patch.dict(vars(model), train_step=train_step):
        original(model, force)
        function = model.train_function

    def train_function(*args: Any) -> Any:
        (logs, written), state = function(*args)
        for key in written.keys() & set(_taps):
            _taps[key].value = written[key]
        return logs, state

    model.train_function = train_function
    return None
