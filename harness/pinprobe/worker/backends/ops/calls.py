"""How the table names the functions that it probes, without importing a framework."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Callable

from ...interface import backend


class Lazy:
    """A dotted name, which is looked up only when it is called.

    So the table loads on every back end, and a function that a release lacks fails only its probe.
    """

    def __init__(self, root: Callable[[], Any], *names: str) -> None:
        self._root, self._names = root, names

    def __getattr__(self, name: str) -> Lazy:
        if name.startswith("_"):
            raise AttributeError(name)
        return Lazy(self._root, *self._names, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return functools.reduce(getattr, self._names, self._root())(*args, **options)


tf = Lazy(lambda: importlib.import_module("tensorflow"))
keras = Lazy(lambda: backend().keras)
ops = keras.ops


class ByBackend:
    """A probe's function on TensorFlow, and on Keras's other back ends.

    `changes` replace fields of the probe on those others. A probe with a plain function in place
    of this is for TensorFlow alone.
    """

    def __init__(
        self, on_tensorflow: Callable[..., Any] | None, on_keras: Callable[..., Any], **changes: Any
    ) -> None:
        self.on_tensorflow, self.on_keras, self.changes = on_tensorflow, on_keras, changes


def same(function: Callable[..., Any], **changes: Any) -> ByBackend:
    """Return the calls of a probe whose function works on every back end."""
    return ByBackend(function, function, **changes)
