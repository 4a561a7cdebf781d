"""Note each Keras layer that is called, as source code that holds none of its weights."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any, Callable, Iterator
from unittest import mock

import numpy as np

from ...interface import backend
from ...interface.keras import is_stock, packages
from ...interface.nests import flatten, numbers
from ...task import Task
from ..recorded import CalledLayer, span

MODULES = ("layers", "optimizers", "losses", "regularizers", "constraints", "activations")
IRRELEVANT = ("name", "dtype", "seed", "trainable", "backward_layer", "jit_compile", "fn")
LEARNT = ("mean", "variance", "vocabulary", "idf_weights", "weights", "bin_boundaries")
"""Settings that come from the user's data."""


def source_of(thing: Any) -> str:
    """Return code that makes this object. Raise ValueError if it isn't Keras's, or holds data."""
    thing = thing.item() if isinstance(thing, np.generic) else thing
    if isinstance(thing, float):
        return repr(float(f"{thing:.6g}"))
    if thing is None or isinstance(thing, (bool, int, str)):
        return repr(thing)
    if isinstance(thing, (list, tuple)) and len(thing) <= 8:
        parts = ", ".join(map(source_of, thing))
        return (
            f"({parts}{',' if len(thing) == 1 else ''})"
            if isinstance(thing, tuple)
            else f"[{parts}]"
        )
    if inspect.isfunction(thing) and is_stock(thing):
        return repr(thing.__name__)
    return f"{_public_name(type(thing))}({', '.join(_settings(thing))})"


def _public_name(kind: type) -> str:
    homes = [(name, getattr(backend().keras, name)) for name in MODULES]
    if ".legacy." in kind.__module__ and hasattr(kind, "apply_gradients"):
        homes = [("optimizers.legacy", backend().keras.optimizers.legacy)]
    for home, module in homes if is_stock(kind) and kind.__name__ != "Lambda" else ():
        if hasattr(module, kind.__name__):
            return f"tf.keras.{home}.{kind.__name__}"
    raise ValueError(f"{kind.__name__} is not Keras's own")


def _settings(thing: Any) -> Iterator[str]:
    parameters = inspect.signature(type(thing).__init__).parameters
    defaults = {"activity_regularizer": None, "clipnorm": None}
    defaults.update({name: parameter.default for name, parameter in parameters.items()})
    config = thing.get_config()
    config.setdefault("activity_regularizer", getattr(thing, "activity_regularizer", None))
    for name, value in config.items():
        if name in LEARNT and value is not None:
            raise ValueError("it holds data")
        if name not in defaults or name in IRRELEVANT or name.endswith("initializer"):
            continue
        if isinstance(value, dict) or name == "cells":
            value = getattr(thing, name, None) or getattr(thing, "forward_" + name, None)
        if not _is_default(value, defaults[name]):
            yield f"{name}={source_of(value)}"


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, (float, np.floating)) and isinstance(default, float):
        return bool(np.isclose(value, default, rtol=1e-6, atol=0))
    usual = isinstance(value, str) and default is None and value in ("linear", "channels_last")
    return usual or value is None or bool(value == default)


class Layers:
    def __init__(self, task: Task) -> None:
        self.stack: list[str] = []
        """The names of the layers that are running, outermost first, less those that hold them."""
        self._task = task
        self._seen: dict[int, Any] = {}
        self._last: Any = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with contextlib.ExitStack() as patches:
            for base in {keras.layers.Layer for keras in packages()}:
                patches.enter_context(mock.patch.object(base, "__call__", self._spy(base.__call__)))
            yield

    def _spy(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
            if hasattr(layer, "fit") or self.stack:
                return original(layer, *args, **kwargs)
            self.stack.append(f"{layer.name} ({type(layer).__name__})")
            try:
                output = original(layer, *args, **kwargs)
            finally:
                label = self.stack.pop()
            inputs = flatten(args)
            if id(layer) not in self._seen and inputs and _has_values(inputs[0]):
                self._seen[id(layer)] = layer
                self._note(layer, label, inputs, output)
            return output

        return call

    def _note(self, layer: Any, label: str, inputs: list[Any], output: Any) -> None:
        follows = self._last is None or inputs[0] is self._last
        self._last, called = output, CalledLayer(label, follows)
        with contextlib.suppress(Exception):
            called.file = self._task.save(next(numbers(output, ""))[1])
            (x,), (y,) = inputs, flatten(output)
            given = span(next(numbers(x, ""))[1], backend().to_array(x).dtype.name)
            called = CalledLayer(
                label, follows, source_of(layer), given, list(y.shape), called.file
            )
        self._task.emit(called)


def _has_values(tensor: Any) -> bool:
    symbolic = type(tensor).__name__ == "KerasTensor" or getattr(tensor, "is_meta", False)
    return hasattr(tensor, "shape") and not symbolic and backend().graph() is None
