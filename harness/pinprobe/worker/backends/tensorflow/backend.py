"""TensorFlow as a `Backend`."""

from __future__ import annotations

import contextlib
import functools
import platform
import sys
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.eager.function import ConcreteFunction

from ... import milestones
from ...instrument.patching import wrap
from ...interface.base import Backend, Tap
from ...protocol import Device, ExecutedOp, Runtime, Setup
from ...task import Task
from ..keras.layer_source import Layers
from . import placement, profiling, samplers, strategies
from .loading import Kernels
from .tuning import Tuning

_config = tf.config.experimental


class TensorFlow(Backend):
    def __init__(self, setup: Setup, stock: Kernels | None) -> None:
        exec(setup.prelude, {"tf": tf})
        self.keras, self._tuning = tf.keras, Tuning()
        self._placer = functools.lru_cache(maxsize=None)(
            lambda: placement.Placer(stock, any(device.type != "CPU" for device in _devices()))
        )
        _before_start(lambda: strategies.split_cpu(setup.logical_cpus))

    def runtime(self) -> Runtime:
        package = sys.modules[tf.keras.Model.__module__.split(".")[0]]
        return Runtime(
            python=platform.python_version(),
            tensorflow=tf.__version__,
            keras=str(getattr(package, "__version__", "")),
            devices=_devices(),
            plugin_kernels=len(self._placer().plugin_kernels),
            tf32=_uses_tf32(),
        )

    def seed(self, value: int) -> None:
        tf.random.set_seed(value)

    def to_tensor(self, array: Any, dtype: Any = None) -> Any:
        return tf.cast(tf.constant(array), dtype) if dtype else tf.constant(array)

    def to_array(self, tensor: Any) -> Any:
        if isinstance(tensor, tf.IndexedSlices):
            tensor = tf.convert_to_tensor(tensor)
        return np.asarray(tensor.numpy() if hasattr(tensor, "numpy") else tensor)

    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return tf.function(function, autograph=False)

    def gradients(
        self, model: Any, x: Any, weights: Sequence[Any], along: Callable[[Any], Any]
    ) -> tuple[Any, list[Any]]:
        with tf.GradientTape() as tape:
            outputs = [tf.cast(y, "float32") for y in tf.nest.flatten(model(x, training=False))]
            total = sum(tf.reduce_sum(y * along(y.shape)) for y in outputs)
        # Keras 3 wraps its variables.
        sources = [w if isinstance(w, tf.Variable) else w.value for w in weights]
        return outputs[0], tape.gradient(total, sources)

    def share_draws(self) -> None:
        samplers.install()

    def graph(self) -> Any:
        return samplers.graph()

    def from_pool(self, values: Any, clock: Any, shape: Any, steady: bool = False) -> Any:
        return samplers.from_pool(values, clock, shape, steady)

    def step_count(self, model: Any, optimizer: Any, arguments: Sequence[Any]) -> Any:
        return tf.convert_to_tensor(optimizer.iterations)

    def variable(self, array: Any) -> Any:
        return tf.Variable(array)

    def dense(self, gradient: Any) -> Any:
        return tf.convert_to_tensor(gradient)

    def tap(self, shape: Sequence[int]) -> Tap:
        return _VariableTap(shape)

    @contextlib.contextmanager
    def executed(self, found: list[ExecutedOp] | None = None) -> Iterator[list[ExecutedOp]]:
        ops = [] if found is None else found
        with milestones.started.from_then_on(lambda: self._placer().executed(ops)):
            yield ops

    def random_ops(self, seen: set[str] | None = None) -> ContextManager[set[str]]:
        return placement.random_ops(set() if seen is None else seen)

    def device_memory(self) -> int:
        total = 0
        for device in strategies.logical_devices():
            if device.device_type != "CPU":
                with contextlib.suppress(AttributeError, ValueError, tf.errors.OpError):
                    total += _config.get_memory_info(device.name)["current"]
        return total

    def entry_points(self) -> dict[str, list[tuple[Any, str]]]:
        checkpoint, saved = tf.train.Checkpoint, tf.saved_model
        functions = type(tf.function(lambda: None)), ConcreteFunction
        return {
            "function": [(kind, "__call__") for kind in functions],
            "gradient": [(tf.GradientTape, "gradient")],
            "save": [(each, "save") for each in (checkpoint, tf.train.CheckpointManager, saved)],
            "restore": [(checkpoint, "restore"), (checkpoint, "read"), (saved, "load")],
        }

    def gather(self, tensor: Any, rows: Any) -> Any:
        if isinstance(tensor, tf.SparseTensor):
            return tf.sparse.slice(tensor, [0] * len(tensor.shape), [len(rows), *tensor.shape[1:]])
        return tf.gather(tensor, rows)

    def profile(self, scratch: Path) -> ContextManager[dict[str, Any]]:
        return profiling.profile(scratch)

    def scope_of(self, model: Any) -> ContextManager[object]:
        return strategies.strategy_of(model).scope()

    def replicas_of(self, model: Any) -> list[str] | None:
        strategy = strategies.strategy_of(model)
        if strategy is strategies.NO_STRATEGY:
            return None
        kind = placement.device_type(strategy.extended.worker_devices[0])
        return [kind] * strategy.num_replicas_in_sync

    def replicated(self, most: int) -> Callable[[Any], ContextManager[object]]:
        return strategies.scope(most)

    @contextlib.contextmanager
    def record_ops(self, task: Task) -> Iterator[None]:
        from .tape import Tape

        eagerly = getattr(tf.config, "run_functions_eagerly", None)
        eagerly = eagerly or tf.config.experimental_run_functions_eagerly
        layers = Layers(task)
        eagerly(True)
        try:
            with layers.watching(), placement.op_callback(Tape(task, layers.stack).note):
                yield
        finally:
            eagerly(False)

    def tune_input(self, allowed: bool) -> None:
        self._tuning.allowed = allowed

    def repeated(self, batch: tuple[Any, ...]) -> Any:
        return tf.data.Dataset.from_tensors(batch).repeat()

    def sparse_rows(self, values: Any, rows: Any, shape: Sequence[int]) -> Any:
        return tf.IndexedSlices(tf.constant(values), tf.constant(rows), tf.constant(shape))


class _VariableTap(Tap):
    def __init__(self, shape: Sequence[int]) -> None:
        self._variable = tf.Variable(np.zeros(shape, "float32"), trainable=False)

    def write(self, tensor: Any) -> None:
        self._variable.assign(tf.cast(tf.convert_to_tensor(tensor), "float32"))

    def read(self) -> Any:
        return np.array(self._variable.numpy())


def _before_start(configure: Callable[[], None]) -> None:
    """Call `configure` at the last moment at which TensorFlow's settings can change."""
    plain = context.Context.ensure_initialized

    def start(original: Any, started: Any) -> None:
        context.Context.ensure_initialized = plain  # Every eager op calls it.
        configure()
        original(started)
        milestones.started.reach()

    if context.context()._context_handle is None:
        wrap(context.Context, "ensure_initialized", start)
    else:
        milestones.started.reach()


def _devices() -> list[Device]:
    details: Any = getattr(_config, "get_device_details", lambda device: {})
    visible = _config.get_visible_devices()  # It has no effect on a device of another type.
    return [
        Device(device.device_type, details(device).get("device_name", ""))
        for device in _config.list_physical_devices()
        if not device.device_type.startswith("XLA_")
        and (device.device_type != "GPU" or device in visible)
    ]


def _uses_tf32() -> bool:
    enabled = getattr(_config, "tensor_float_32_execution_enabled", lambda: False)()
    return enabled and any(
        _config.get_device_details(gpu).get("compute_capability", (0, 0)) >= (8, 0)
        for gpu in _config.list_physical_devices("GPU")
    )
