"""Walk a Sequential or functional model, layer by layer."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..interface import keras
from ..interface.nests import flatten, is_float
from .graph import Node
from .layers import LAYERS, TAKE_MASKS, Pass, need

MODELS = ("Sequential", "Functional", "Model")
UNKNOWN_SETTINGS = (
    *("lora_enabled", "quantization_mode", "renorm", "virtual_batch_size", "adjustment"),
    *("rms_scaling", "stateful", "return_state", "time_major"),
)


def outputs(run: Pass, model: Any, x: Any) -> Node:
    arrays = flatten(x)
    need(all(isinstance(a, np.ndarray) and a.dtype.kind in "biuf" for a in arrays), "such inputs")
    need(all(a.ndim > 1 for a in arrays), "inputs of rank 1")
    need(len(arrays) == 1 or not isinstance(x, dict), "named inputs")
    need(keras.precision(model) == "float32", "mixed precision")
    nodes = [Node(array.astype("float32").astype(run.dtype)) for array in arrays]
    y = _model(run, model, nodes)
    need(y not in run.masks, "a masked output")
    return y


def _model(run: Pass, model: Any, xs: list[Node]) -> Node:
    kind = type(model).__name__
    need(kind in MODELS and keras.is_stock(type(model)), "a subclassed model")
    for layer in model.layers:  # A loss may hang from a layer that no output passes through.
        need(type(layer).__name__ in (*LAYERS, *MODELS), type(layer).__name__)
    inputs = getattr(model, "inputs", None) or []
    for tensor, x in zip(inputs, xs):
        need(len(tensor.shape) == len(x.shape), "inputs that Keras reshapes")
        whole = (x.value == x.value.round()).all()
        need(is_float(tensor) or whole, "inputs that Keras rounds")
    if kind == "Sequential":
        for layer in model.layers:
            xs = [_layer(run, layer, xs)]
        return xs[0]
    need(len(model.outputs) == 1 and len(inputs) == len(xs), "several outputs")
    known = {id(tensor): x for tensor, x in zip(inputs, xs)}

    def compute(tensor: Any) -> Node:
        if id(tensor) not in known:
            layer, sources, options = keras.inbound(tensor)
            if type(layer).__name__ == "MultiHeadAttention":
                sources += [options.pop(name) for name in ("query", "value") if name in options]
                need(options.pop("key", sources[-1]) is sources[-1], "attention with other keys")
            need(sources and set(options) <= {"use_causal_mask"}, "a layer called with arguments")
            known[id(tensor)] = _layer(run, layer, list(map(compute, sources)), **options)
        return known[id(tensor)]

    return compute(model.outputs[0])


def _layer(run: Pass, layer: Any, xs: list[Node], **options: Any) -> Node:
    kind = type(layer).__name__
    need(keras.is_stock(type(layer)), kind)
    if kind in MODELS:
        return _model(run, layer, xs)
    inputs = {"Add": len(xs), "Concatenate": len(xs), "MultiHeadAttention": 2}.get(kind, 1)
    need(len(xs) == inputs, f"{kind} with several inputs")
    need(kind in TAKE_MASKS or not any(x in run.masks for x in xs), f"{kind} with a mask")
    for part in keras.layers_of(layer):
        need(getattr(part, "data_format", None) != "channels_first", "channels_first")
        for setting in UNKNOWN_SETTINGS:
            need(not getattr(part, setting, None), f"{kind} with {setting}")
    y = LAYERS[kind](run, layer, *xs, **options)
    _penalize(run, layer, y)
    return y


def _penalize(run: Pass, layer: Any, y: Node) -> None:
    for part in keras.layers_of(layer):
        for name, regularizer in vars(part).items():
            if not name.endswith("_regularizer") or not regularizer:
                continue
            name = name.strip("_")[: -len("_regularizer")]
            need(part is layer and name in ("kernel", "bias", "activity"), f"a {name} penalty")
            if name == "activity":
                run.penalties.append(_penalty(run, regularizer, y) * (1 / y.shape[0]))
            else:
                variable = getattr(layer, name, None)
                alone = variable is not None and layer.trainable and len(layer._inbound_nodes) < 2
                need(alone, "a penalty on a shared or frozen layer")
                run.penalties.append(_penalty(run, regularizer, run.weight(variable)))


def _penalty(run: Pass, regularizer: Any, x: Node) -> Node:
    kind = type(regularizer)
    need(keras.is_stock(kind) and kind.__name__ in ("L1", "L2", "L1L2"), kind.__name__)
    l1, l2 = (float(getattr(regularizer, name, 0)) for name in ("l1", "l2"))
    return (run.absolute(x) * l1 + x * x * l2).sum().reshape()
