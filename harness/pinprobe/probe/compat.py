"""Everything that differs between TensorFlow 2.0 and today, and between Keras 2 and 3."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import inspect
import os
import sys
from typing import Any, Callable, Iterator

import tensorflow as tf

__all__ = ["tf"]

_config = tf.config.experimental
NO_STRATEGY = tf.distribute.get_strategy()


def keras_version() -> str:
    package = sys.modules[tf.keras.Model.__module__.split(".")[0]]
    return str(getattr(package, "__version__", ""))


def split_cpu(count: int) -> None:
    if count > 1:
        # Feeding a replica blocks a thread, so with fewer threads than devices `fit` deadlocks.
        # But a plugin that chose a number may not be safe with more.
        if not _set_by_a_library("TF_NUM_INTEROP_THREADS"):
            threads = max(3 * count, os.cpu_count() or 1)
            tf.config.threading.set_inter_op_parallelism_threads(threads)
        cpu = _config.list_physical_devices("CPU")[0]
        parts = [_config.VirtualDeviceConfiguration() for _ in range(count)]
        _config.set_virtual_device_configuration(cpu, parts)


def _set_by_a_library(variable: str) -> bool:
    """`os.environ` is a copy from before the import, and misses what C code has set since."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    return getenv(variable.encode()) != os.environb.get(variable.encode())


def devices() -> list[dict[str, str]]:
    details: Any = getattr(_config, "get_device_details", lambda device: {})
    return [
        {"type": device.device_type, "name": details(device).get("device_name", "")}
        for device in _config.list_physical_devices()
        if not device.device_type.startswith("XLA_")
    ]


def logical_devices() -> list[Any]:
    return [d for d in _config.list_logical_devices() if not d.device_type.startswith("XLA_")]


def uses_tf32() -> bool:
    enabled = getattr(_config, "tensor_float_32_execution_enabled", lambda: False)()
    return enabled and any(
        _config.get_device_details(gpu).get("compute_capability", (0, 0)) >= (8, 0)
        for gpu in _config.list_physical_devices("GPU")
    )


def device_memory() -> int:
    """Bytes in use by the devices' own count; 0 where they keep none, as on Metal."""
    total = 0
    for device in logical_devices():
        if device.device_type != "CPU":
            with contextlib.suppress(AttributeError, ValueError, tf.errors.OpError):
                total += _config.get_memory_info(device.name)["current"]
    return total


@contextlib.contextmanager
def op_callback(callback: Callable[..., None]) -> Iterator[None]:
    try:
        hooks = importlib.import_module("tensorflow.python.framework.op_callbacks")
        add, remove = hooks.add_op_callback, hooks.remove_op_callback
    except (ImportError, AttributeError):  # TensorFlow 2.0
        yield
        return
    add(callback)
    try:
        yield
    finally:
        remove(callback)


def accepts(function: Callable[..., Any], name: str) -> bool:
    return name in inspect.signature(function).parameters


def keras_packages() -> list[Any]:
    """Each Keras that a workload might train with."""
    names = [name for name in ("keras", "tf_keras") if name in sys.modules]
    packages = [tf.keras, *(sys.modules[name] for name in names)]
    return [package for package in packages if hasattr(package, "Model")]


def keras_of(model: Any) -> Any:
    return next((p for p in keras_packages() if isinstance(model, p.Model)), tf.keras)


def is_stock(thing: Any) -> bool:
    """Whether a class or a function is Keras's own, and so does what its name says."""
    module = getattr(thing, "__module__", None) or ""
    return module.split(".")[0] in ("keras", "tf_keras", "tensorflow", "tensorflow_core")


def seed_tensorflow(seed: int) -> None:
    tf.random.set_seed(seed)
    for keras in keras_packages():
        if hasattr(keras.utils, "set_random_seed"):
            keras.utils.set_random_seed(seed)


def logs(model: Any, entry: str, *data: Any, **arguments: Any) -> dict[str, Any]:
    """Call `evaluate` or `train_on_batch` from clean metrics, and name what it returns."""
    method = getattr(model, entry)
    model.reset_metrics()
    if accepts(method, "return_dict"):
        return dict(method(*data, return_dict=True, **arguments))
    return dict(zip(model.metrics_names, tf.nest.flatten(method(*data, **arguments))))


def layers_of(layer: Any) -> list[Any]:
    if hasattr(layer, "_flatten_layers"):
        return list(layer._flatten_layers())
    inner = [found for part in getattr(layer, "_layers", ()) for found in layers_of(part)]
    return [layer, *inner] if hasattr(layer, "get_config") else inner  # Lists hold layers too.


def strategy_of(model: Any) -> Any:
    found = (
        getattr(model, name, None) for name in ("distribute_strategy", "_distribution_strategy")
    )
    return next(filter(None, found), tf.distribute.get_strategy())


def optimizers_of(model: Any) -> list[Any]:
    """A model with a train_step of its own may hold several."""
    held = [getattr(model, "optimizer", None), *vars(model).values()]
    return list({id(o): o for o in held if hasattr(type(o), "apply_gradients")}.values())


def build_optimizer(model: Any) -> None:
    """Make the optimizer's variables now, so that their first values can be kept."""
    optimizer = getattr(model, "optimizer", None)
    if optimizer is None or has_own_step(model) or getattr(optimizer, "built", False):
        return
    build = getattr(optimizer, "_create_all_weights", None) or getattr(optimizer, "build", None)
    if build and model.trainable_weights:
        with strategy_of(model).scope():
            build(model.trainable_weights)


def optimizer_variables(optimizer: Any) -> list[Any]:
    variables = optimizer.variables
    return list(variables() if callable(variables) else variables)


def has_own_step(model: Any) -> bool:
    hooks = ("train_step", "test_step", "predict_step", "compute_loss")
    return any(not is_stock(getattr(type(model), h)) for h in hooks if hasattr(model, h))


def tracked(variable: Any) -> Any:
    """What a gradient tape knows a weight as: Keras 3 wraps its variables."""
    return variable if isinstance(variable, tf.Variable) else variable.value


def may_be_constrained(weight: Any) -> bool:
    try:
        return getattr(weight, "constraint", None) is not None
    except NotImplementedError:  # a mirrored variable in TensorFlow 2.0
        return True


def precision(model: Any) -> str:
    dtypes = {
        str(getattr(layer, "_compute_dtype", None) or getattr(layer, "compute_dtype", ""))
        for layer in layers_of(model)
    }
    return next((half for half in ("bfloat16", "float16") if half in dtypes), "float32")


def reset_states(model: Any) -> None:
    for layer in layers_of(model):
        if hasattr(layer, "cell") and getattr(layer, "stateful", False):
            (getattr(layer, "reset_state", None) or layer.reset_states)()


def inbound(tensor: Any) -> tuple[Any, list[Any]]:
    """The layer that made a functional model's tensor, and the tensors that it was called on."""
    layer, index, _ = tensor._keras_history
    node = layer._inbound_nodes[index]
    arguments = getattr(node, "call_kwargs", None) or getattr(node, "arguments", None) or {}
    if any(value is not None for value in getattr(arguments, "kwargs", arguments).values()):
        return None, []  # called with training= or mask=, which the layer's config doesn't show
    return layer, tf.nest.flatten(node.input_tensors)


def profile_proto() -> Any:
    """The module that parses the profiler's output, or None before TensorFlow 2.2."""
    for home in ("tensorflow.tsl", "tsl", "tensorflow.core"):
        with contextlib.suppress(ImportError, AttributeError):
            module = importlib.import_module(home + ".profiler.protobuf.xplane_pb2")
            if module.XSpace and tf.profiler.experimental.start:
                return module
    return None


def steps_per_execution(model: Any) -> int:
    found = (getattr(model, name, None) for name in ("_steps_per_execution", "steps_per_execution"))
    count = next((count for count in found if count is not None), 1)
    return int(count.numpy() if hasattr(count, "numpy") else count)


def start_profiler(folder: str) -> None:
    """At the level that shows a plugin's kernels, which TensorFlow takes for cheap ones."""
    profiler = tf.profiler.experimental
    if hasattr(profiler, "ProfilerOptions"):
        profiler.start(folder, profiler.ProfilerOptions(host_tracer_level=3))
    else:
        profiler.start(folder)
