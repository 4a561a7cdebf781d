"""The part of a `Backend` that needs nothing but Keras 3."""

from __future__ import annotations

import abc
import contextlib
import functools
import platform
from functools import partial
from typing import Any, Callable, ContextManager, Iterator, Sequence

import keras
import numpy as np

from ... import milestones
from ...data import draws
from ...instrument.patching import when_imported, wrap
from ...interface.base import Backend
from ...interface.nests import flatten
from ...protocol import Device, ExecutedOp, Runtime, Setup
from ...task import CannotLoad, Task
from ..keras.layer_source import Layers
from . import needs_tensorflow, samplers

CPU = Device("CPU")
Ran = Callable[[str, str], None]
"""Called with an op's name, and the type of the device that executed it."""


def _make_variable(original: Any, *args: Any, **options: Any) -> None:
    """Note that the framework has started, since Keras's first variable opens the device."""
    milestones.started.reach()
    original(*args, **options)


class Keras3(Backend):
    native_samplers: Sequence[tuple[Any, str]]
    """The framework's own, as modules with their functions' names. Their draws aren't shared."""
    jit: Callable[[Any], Any] | None = None
    """What Keras compiles its steps with, unless it is told not to."""

    def __init__(self, setup: Setup, version: str) -> None:
        if not hasattr(keras, "ops"):
            raise CannotLoad(f"Keras {keras.__version__} runs only on TensorFlow. Pin keras>=3")
        exec(setup.prelude, {"keras": keras})
        self.keras, self._name, self._version = keras, setup.backend, version
        self._found = functools.lru_cache(maxsize=None)(self.find_device)
        wrap(keras.Variable, "__init__", _make_variable)
        self._tf_samplers: Any = None
        needs_tensorflow.install()

    @abc.abstractmethod
    def find_device(self) -> tuple[Device, bool]:
        """Return the device that Keras uses, and whether it rounds to TF32. This opens it."""

    @property
    def device(self) -> Device:
        return self._found()[0]

    @abc.abstractmethod
    def differentiate(
        self, function: Callable[[list[Any]], tuple[Any, Any]], values: list[Any]
    ) -> tuple[Any, list[Any]]:
        """Return the function's second result, and the gradients of its first, a scalar."""

    @abc.abstractmethod
    def watching(self, ran: Ran) -> ContextManager[object]:
        """Tell `ran` what the framework executes inside the block."""

    def watched(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call it so that `watching` sees it, though it is no layer."""
        return function(*args)

    def eagerly(self) -> ContextManager[object]:
        return contextlib.nullcontext()

    def runtime(self) -> Runtime:
        device = self.device
        devices = [CPU] if device.type == CPU.type else [CPU, device]
        versions = platform.python_version(), self._version, keras.__version__
        return Runtime(*versions, devices, 0, self._found()[1], self._name)

    def seed(self, value: int) -> None:
        keras.utils.set_random_seed(value)

    def to_tensor(self, array: Any, dtype: Any = None) -> Any:
        array = np.array(array)  # A copy, since a torch tensor would share its memory.
        return array if array.dtype.kind in "OSU" else keras.ops.convert_to_tensor(array, dtype)

    def to_array(self, tensor: Any) -> Any:
        if keras.ops.is_tensor(tensor) or isinstance(tensor, keras.Variable):
            return keras.ops.convert_to_numpy(tensor)
        return np.asarray(tensor.numpy() if hasattr(tensor, "numpy") else tensor)

    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return the function as it is, since only Keras's own steps can trace a layer's state."""
        return function

    def gradients(
        self, model: Any, x: Any, weights: Sequence[Any], along: Callable[[Any], Any]
    ) -> tuple[Any, list[Any]]:
        def total(values: list[Any]) -> tuple[Any, Any]:
            with keras.StatelessScope(list(zip(weights, values))):
                outputs = [keras.ops.cast(y, "float32") for y in flatten(model(x, training=False))]
            parts = (keras.ops.sum(y * self.to_tensor(along(y.shape))) for y in outputs)
            return sum(parts), outputs[0]

        run = partial(self.differentiate, total)
        return (self.jit(run) if self.jit and self.compiles_each_op else run)(
            [w.value for w in weights]
        )

    def share_draws(self) -> None:
        samplers.install(self.native_samplers)
        when_imported("tensorflow", self._share_with_tf_data)

    def _share_with_tf_data(self, _: Any) -> None:
        from ..tensorflow import samplers

        self._tf_samplers = samplers
        samplers.install()

    def graph(self) -> Any:
        return self._tf_graph()

    def _tf_graph(self) -> Any:
        return self._tf_samplers.graph() if self._tf_samplers else None

    def from_pool(self, values: Any, clock: Any, shape: Any, steady: bool = False) -> Any:
        if self._tf_graph() is not None:
            return self._tf_samplers.from_pool(values, clock, shape, steady)
        if isinstance(clock, int):
            return draws.from_pool(values, clock, shape, steady)
        return samplers.from_pool(values, clock, tuple(map(int, shape)), steady)

    @contextlib.contextmanager
    def executed(self, found: list[ExecutedOp] | None = None) -> Iterator[list[ExecutedOp]]:
        found = [] if found is None else found
        ran: set[tuple[str, str]] = set()
        try:
            with self.watching(lambda op, device: ran.add((op, device))):
                yield found
        finally:
            found += [ExecutedOp(op, device, device != CPU.type) for op, device in sorted(ran)]

    def random_ops(self, seen: set[str] | None = None) -> ContextManager[set[str]]:
        return samplers.unshared(set() if seen is None else seen)

    def variable(self, array: Any) -> Any:
        return keras.Variable(np.array(array))

    @contextlib.contextmanager
    def record_ops(self, task: Task) -> Iterator[None]:
        """Record only the layers, since no op of these frameworks can be written for another."""
        with self.eagerly(), Layers(task).watching():
            yield

    def gather(self, tensor: Any, rows: Any) -> Any:
        return self.to_array(tensor)[rows]  # It may be another framework's.
