"""Weights that change, and whole Keras models."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import tensorflow as tf

from .....reference import kernels as ref
from .....tasks.ops.inputs import Array
from .....tasks.ops.models import MODELS
from .....tasks.ops.stateful import Feature


def _after_update(kernel: Callable[..., Any], x: Array, old: Array, new: Array) -> list[Array]:
    """A back end that keeps weights in a layout of its own must notice that they changed."""
    weights = tf.Variable(old)
    graph = tf.function(lambda x: kernel(x, weights), autograph=False)
    before = graph(x).numpy()
    weights.assign_add(new - old)
    return [before, graph(x).numpy()]


PROBES = [
    Feature(
        "matmul-new-weights",
        partial(_after_update, tf.matmul),
        lambda x, *ws: [x @ w for w in ws],
        "4x8 8x6 8x6",
    ),
    Feature(
        "conv-new-weights",
        partial(_after_update, lambda x, w: tf.nn.conv2d(x, w, 1, "SAME")),
        lambda x, *ws: [ref.conv(x, w) for w in ws],
        "2x6x6x3 3x3x3x4 3x3x3x4",
    ),
    *MODELS,
]
