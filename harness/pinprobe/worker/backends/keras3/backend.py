"""The part of a `Backend` that needs nothing but Keras 3."""

from __future__ import annotations

import abc
import contextlib
import platform
from functools import partial
from typing import Any, Callable, ContextManager, Iterator, Sequence

import keras
import numpy as np

from ... import draws
from ...nests import flatten
from ...patching import when_imported
from ...protocol import Device, ExecutedOp, Runtime, Setup
from ...task import Task
from ...view import View
from ..base import Backend
from ..keras.layer_source import Layers
from . import needs_tensorflow, samplers

CPU = Device("CPU")
Ran = Callable[[str, str], None]
"""Called with an op's name, and the type of the device that executed it."""


class Keras3(Backend):
    native_samplers: Sequence[tuple[Any, str]]
    """The framework's own, as modules with their functions' names. Their draws aren't shared."""
    jit: Callable[[Any], Any] | None = None
    """What Keras compiles its steps with, unless it is told not to."""

    def __init__(self, setup: Setup, version: str, device: Device, tf32: bool = False) -> None:
        """`device` is the one that Keras will use."""
        if not hasattr(keras, "ops"):
            raise ImportError(f"Keras {keras.__version__} runs only on TensorFlow. Pin keras>=3")
        exec(setup.prelude, {"keras": keras})
        self.keras, self.device = keras, device
        devices = [CPU] if device.type == CPU.type else [CPU, device]
        self._runtime = Runtime(
            platform.python_version(), version, keras.__version__, devices, 0, tf32, setup.backend
        )
        self._tf_samplers: Any = None
        needs_tensorflow.install()

    @abc.abstractmethod
    def differentiate(
        self, function: Callable[[list[Any]], tuple[Any, Any]], values: list[Any]
    ) -> tuple[Any, list[Any]]:
        """The function's second result, and the gradients of its first, which is a scalar."""

    @abc.abstractmethod
    def watching(self, ran: Ran) -> ContextManager[object]:
        """Inside the block, tell `ran` what the framework executes."""

    def watched(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call it so that `watching` sees it, though it is no layer."""
        return function(*args)

    def eagerly(self) -> ContextManager[object]:
        return contextlib.nullcontext()

    def runtime(self) -> Runtime:
        return self._runtime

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
        """A layer that keeps state in its variables can't be traced outside Keras's own steps."""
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
    def executed(self) -> Iterator[list[ExecutedOp]]:
        found: list[ExecutedOp] = []
        ran: set[tuple[str, str]] = set()
        try:
            with self.watching(lambda op, device: ran.add((op, device))):
                yield found
        finally:
            found += [ExecutedOp(op, device, device != CPU.type) for op, device in sorted(ran)]

    def random_ops(self) -> ContextManager[set[str]]:
        return samplers.unshared()

    def variable(self, array: Any) -> Any:
        return keras.Variable(np.array(array))

    @contextlib.contextmanager
    def record_ops(self, task: Task) -> Iterator[None]:
        """Only the layers, since no op of these frameworks can be written down for another."""
        with self.eagerly(), Layers(task).watching():
            yield

    def gather(self, tensor: Any, rows: Any) -> Any:
        return self.to_array(tensor)[rows]  # It may be another framework's.

    def contain(self, view: View) -> None:
        def contain_tf_data(_: Any) -> None:
            from ..tensorflow import files

            files.contain(view)

        when_imported("tensorflow", contain_tf_data)
