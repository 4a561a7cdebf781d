"""What differs between releases of Keras, on any framework."""

from __future__ import annotations

import inspect
import sys
from typing import Any, Callable

from . import backend
from .nests import flatten


def accepts(function: Callable[..., Any], name: str) -> bool:
    return name in inspect.signature(function).parameters


def packages() -> list[Any]:
    """Return each Keras that a workload might train with."""
    names = [name for name in ("keras", "tf_keras") if name in sys.modules]
    found = [backend().keras, *(sys.modules[name] for name in names)]
    return [package for package in found if hasattr(package, "Model")]


def package_of(model: Any) -> Any:
    return next((p for p in packages() if isinstance(model, p.layers.Layer)), backend().keras)


def callback_list(package: Any) -> Any:
    """Return the class `CallbackList`, which is public only from TensorFlow 2.3."""
    home = sys.modules[package.callbacks.Callback.__module__]
    return getattr(package.callbacks, "CallbackList", None) or home.CallbackList


def is_stock(thing: Any) -> bool:
    """Whether a class or a function is Keras's own, and so does what its name says."""
    module = getattr(thing, "__module__", None) or ""
    return module.split(".")[0] in (
        "keras",
        "tf_keras",
        "keras_mlx",
        "tensorflow",
        "tensorflow_core",
    )


def logs(model: Any, entry: str, *data: Any, **arguments: Any) -> dict[str, Any]:
    """Call `evaluate` or `train_on_batch` from clean metrics, and name what it returns."""
    method = getattr(model, entry)
    model.reset_metrics()
    if accepts(method, "return_dict"):
        return dict(method(*data, return_dict=True, **arguments))
    return dict(zip(model.metrics_names, flatten(method(*data, **arguments))))


def layers_of(layer: Any) -> list[Any]:
    if hasattr(layer, "_flatten_layers"):
        return list(layer._flatten_layers())
    inner = [found for part in getattr(layer, "_layers", ()) for found in layers_of(part)]
    return [layer, *inner] if hasattr(layer, "get_config") else inner  # Lists hold layers too.


def optimizers_of(model: Any) -> list[Any]:
    """Return a model's optimizers. One with a train_step of its own may hold several."""
    held = [getattr(model, "optimizer", None), *vars(model).values()]
    return list({id(o): o for o in held if hasattr(type(o), "apply_gradients")}.values())


def build_optimizer(model: Any) -> None:
    """Make the optimizer's variables now, so that their first values can be kept."""
    optimizer = getattr(model, "optimizer", None)
    if optimizer is None or has_own_step(model) or getattr(optimizer, "built", False):
        return
    build = getattr(optimizer, "_create_all_weights", None) or getattr(optimizer, "build", None)
    if build and model.trainable_weights:
        with backend().scope_of(model):
            build(model.trainable_weights)


def optimizer_variables(optimizer: Any) -> list[Any]:
    variables = optimizer.variables
    return list(variables() if callable(variables) else variables)


def has_own_step(model: Any) -> bool:
    hooks = ("train_step", "test_step", "predict_step", "compute_loss")
    return any(not is_stock(getattr(type(model), h)) for h in hooks if hasattr(model, h))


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


def inbound(tensor: Any) -> tuple[Any, list[Any], dict[str, Any]]:
    """Return the layer that made a functional model's tensor, its inputs and its arguments."""
    layer, index, _ = tensor._keras_history
    node = layer._inbound_nodes[index]
    arguments = getattr(node, "call_kwargs", None) or getattr(node, "arguments", None) or {}
    named = {k: v for k, v in getattr(arguments, "kwargs", arguments).items() if v is not None}
    given = getattr(node, "call_args", None) or getattr(arguments, "args", None)
    return layer, flatten(node.input_tensors if given is None else given), named


def steps_per_execution(model: Any) -> int:
    found = (getattr(model, name, None) for name in ("_steps_per_execution", "steps_per_execution"))
    count = next((count for count in found if count is not None), 1)
    return int(count.numpy() if hasattr(count, "numpy") else count)


def forget_graphs(model: Any) -> None:
    """Make the model trace its steps anew."""
    for name in ("train_function", "test_function", "predict_function"):
        if getattr(model, name, None) is not None:
            setattr(model, name, None)


def is_recurrent(model: Any) -> bool:
    return any(hasattr(layer, "cell") for layer in layers_of(model))
