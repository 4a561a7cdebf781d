"""Keras's common losses."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..interface import keras
from . import kernels
from .graph import Node
from .layers import Pass, need

CLIPPED = 1e-5
"""Near this, Keras may or may not clip a probability, depending on where it came from."""
SHORT_NAMES = {"mse": "meansquarederror", "mae": "meanabsoluteerror"}
MEANS = ("auto", "sum_over_batch_size")


def loss(run: Pass, model: Any, output: Node, y: Any, weights: Any) -> Node:
    need(not keras.has_own_step(model), "a model with its own steps")
    compiled = [model, getattr(model, "compiled_loss", None), getattr(model, "_compile_loss", None)]
    names = ("loss_weights", "_user_loss_weights")
    weighted = any(getattr(c, name, None) is not None for c in compiled for name in names)
    need(not weighted and isinstance(y, np.ndarray), "several or weighted losses")
    each = _of_each_example(run, model.loss, output, y.astype(run.dtype))
    if weights is not None:
        need(np.shape(weights) == each.shape[:1] and len(each.shape) == 2, "such sample weights")
        each = each * weights[:, None]
    return sum(run.penalties, each.mean().reshape())


def _of_each_example(run: Pass, given: Any, output: Node, y: Any) -> Node:
    name, logits = _identify(given)
    if name == "sparsecategoricalcrossentropy":
        need(y.size * output.shape[-1] == output.value.size, "such labels")
        y = (y.reshape(*output.shape[:-1], 1) == np.arange(output.shape[-1])).astype(y.dtype)
        need(y.any(-1).all(), "labels out of range")
    need(
        y.shape in (output.shape, output.shape[:-1]) and y.size == output.value.size, "such labels"
    )
    y = y.reshape(output.shape)
    if name == "meansquarederror":
        return ((output - y) ** 2).mean(-1)
    if name == "meanabsoluteerror":
        return run.absolute(output - y).mean(-1)
    need(name.endswith("categoricalcrossentropy") or name == "binarycrossentropy", name)
    inside = output.value.min() > CLIPPED and output.value.max() < 1 - CLIPPED
    # Given probabilities but told that they are logits, some releases go back to the real ones.
    need(not (logits and run.squashed), "logits that have been through an activation")
    if name == "binarycrossentropy":
        if logits:
            return (kernels.softplus(output) - output * y).mean(-1)
        need(inside, "clipped probabilities")
        return (kernels.log(output) * -y - kernels.log(output * -1.0 + 1) * (1 - y)).mean(-1)
    need(logits or (inside and np.allclose(output.value.sum(-1), 1)), "clipped probabilities")
    return ((kernels.log_softmax(output) if logits else kernels.log(output)) * -y).sum(-1)


def _identify(given: Any) -> tuple[str, bool]:
    """Return the loss's name in plain lower-case letters, and whether it takes logits."""
    config: dict[str, Any] = {}
    if isinstance(given, str):
        name = given
    elif hasattr(given, "get_config"):
        need(keras.is_stock(type(given)), "a loss of the workload's own")
        name, config = type(given).__name__, given.get_config()
    else:
        need(keras.is_stock(given), "a loss of the workload's own")
        name = getattr(given, "__name__", "")
    name = name.replace("_", "").lower()
    plain = not config.get("label_smoothing") and config.get("ignore_class") is None
    need(plain and config.get("reduction", "auto") in MEANS, f"{name} with such settings")
    need(config.get("axis", -1) == -1 and "focal" not in name, name)
    return SHORT_NAMES.get(name, name), bool(config.get("from_logits"))
