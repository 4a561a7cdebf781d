"""The patterns that back ends fuse into one kernel, which they do only in a graph."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, keras, same, tf
from ..cases import Layer, Op
from ..inputs import Array, eighths, halves, normal, positive
from ..shapes import ONE, SINGLE

layers = keras.layers
DENSE = "4x8 8x6 6; 1x1 1x1 1; 3x17 17x19 19; 65537x2 2x2 2"
CONV = "2x5x5x3 3x3x3x4 4; 1x1x1x1 1x1x1x1 1; 1x5x3x17 3x2x17x3 3"
RESIDUAL = "2x5x5x3 3x3x3x4 4 2x5x5x4"
EXACT = [halves, halves, eighths, halves]
"""No rounding can carry a sum of these across a kink."""
STATISTICS = [positive, normal, normal, positive]


def _dense(name: str, after: Any, reference: Any, **more: Any) -> Op:
    def call(x: Any, w: Any, b: Any) -> Any:
        return after(tf.nn.bias_add(x @ w, b))

    return Op(name, call, lambda x, w, b: reference(x @ w + b), DENSE, EXACT, **more)


def _conv(x: Any, w: Any, b: Any) -> Any:
    return tf.nn.bias_add(tf.nn.conv2d(x, w, 1, "SAME"), b)


def _conv_then(name: str, after: Any, reference: Any, **more: Any) -> Op:
    return Op(
        name,
        lambda *a: after(_conv(*a)),
        lambda x, w, b: reference(ref.conv(x, w) + b),
        CONV,
        EXACT,
        **more,
    )


def _norm(x: Any, *statistics: Any) -> Any:
    return tf.compat.v1.nn.fused_batch_norm(x, *statistics, is_training=False)[0]


def _relu6(x: Array) -> Array:
    return np.clip(x, 0, 6)


def _leaky(x: Array) -> Array:
    return np.maximum(x, 0.2 * x)


PROBES = [
    _dense("matmul-bias", tf.identity, np.asarray),
    _dense("matmul-bias-relu", tf.nn.relu, ref.relu),
    _dense("matmul-bias-relu6", tf.nn.relu6, _relu6, types=SINGLE),
    _dense("matmul-bias-leaky-relu", tf.nn.leaky_relu, _leaky, types=SINGLE),
    _dense("matmul-bias-elu", tf.nn.elu, ref.elu, types=SINGLE),
    _dense("matmul-bias-tanh", tf.tanh, np.tanh, types=SINGLE),
    _dense("matmul-bias-sigmoid", tf.sigmoid, ref.sigmoid, types=SINGLE),
    _dense("matmul-bias-gelu", lambda x: tf.nn.gelu(x, True), values.gelu_tanh, types=SINGLE),
    Op(
        "matmul-add-relu",
        lambda x, w, b: tf.nn.relu(x @ w + b),
        lambda x, w, b: ref.relu(x @ w + b),
        "4x8 8x6 6; 3x17 17x19 19",
        EXACT,
        types=SINGLE,
        static=True,
    ),
    Layer(
        "dense-relu",
        same(partial(layers.Dense, 8, activation="relu")),
        lambda x, w, b: ref.relu(x @ w + b),
        "4x8; 1x8; 17x8; 8193x8",
        [halves],
        weights="8x8 8",
        weight_fills=EXACT[1:],
    ),
    Layer(
        "dense-relu-sequence",
        same(partial(layers.Dense, 8, activation="relu")),
        lambda x, w, b: ref.relu(x @ w + b),
        "2x17x8",
        [halves],
        types=SINGLE,
        weights="8x8 8",
        weight_fills=EXACT[1:],
    ),
    Layer(
        "conv-layer-relu",
        same(partial(layers.Conv2D, 4, 3, padding="same", activation="relu")),
        lambda x, w, b: ref.relu(ref.conv(x, w) + b),
        "2x6x6x3; 1x6x6x3",
        [halves],
        types=SINGLE,
        weights="3x3x3x4 4",
        weight_fills=EXACT[1:],
    ),
    Layer(
        "conv2d-relu",
        ByBackend(None, partial(layers.Conv2D, 4, 3, activation="relu")),
        lambda x, w, b: ref.relu(ref.conv(x, w, same=False) + b),
        "2x8x8x1; 3x28x28x1",
        [halves],
        weights="3x3x1x4 4",
        weight_fills=EXACT[1:],
    ),
    _conv_then("conv-bias", tf.identity, np.asarray, types=SINGLE),
    _conv_then("conv-bias-relu", tf.nn.relu, ref.relu),
    _conv_then("conv-bias-relu6", tf.nn.relu6, _relu6, types=SINGLE),
    _conv_then("conv-bias-leaky-relu", tf.nn.leaky_relu, _leaky, types=SINGLE),
    _conv_then(
        "conv-bias-swish", lambda x: x * tf.sigmoid(x), lambda x: x * ref.sigmoid(x), types=SINGLE
    ),
    Op(
        "conv-bias-add-relu",
        lambda x, w, b, skip: tf.nn.relu(_conv(x, w, b) + tf.abs(skip)),
        lambda x, w, b, skip: ref.relu(ref.conv(x, w) + b + abs(skip)),
        RESIDUAL,
        EXACT,
        3,
    ),
    Op(
        "conv-bias-add-argument",
        lambda x, w, b, skip: tf.nn.relu(_conv(x, w, b) + skip),
        lambda x, w, b, skip: ref.relu(ref.conv(x, w) + b + skip),
        RESIDUAL,
        EXACT,
        0,
        SINGLE,
    ),
    Op(
        "pad-conv",
        lambda x, w: tf.nn.conv2d(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]]), w, 1, "VALID"),
        ref.conv,
        "2x5x5x3 3x3x3x4",
        types=SINGLE,
    ),
    Op(
        "depthwise-bias-relu6",
        lambda x, w, b: tf.nn.relu6(
            tf.nn.bias_add(tf.nn.depthwise_conv2d(x, w, [1] * 4, "SAME"), b)
        ),
        lambda x, w, b: _relu6(ref.depthwise(x, w) + b),
        "2x5x5x3 3x3x3x1 3",
        EXACT,
        types=SINGLE,
    ),
    Op(
        "batch-norm-relu",
        lambda *a: tf.nn.relu(_norm(*a)),
        lambda *a: ref.relu(ref.batch_norm(*a)),
        "2x3x3x4 4 4 4 4",
        [normal, *STATISTICS],
        3,
        SINGLE,
    ),
    Op(
        "conv-batch-norm-relu",
        lambda x, w, *a: tf.nn.relu(_norm(tf.nn.conv2d(x, w, 1, "SAME"), *a)),
        lambda x, w, *a: ref.relu(ref.batch_norm(ref.conv(x, w), *a)),
        "2x5x5x3 3x3x3x4 4 4 4 4",
        [halves, halves, *STATISTICS],
        4,
        SINGLE,
    ),
    Op(
        "mish",
        lambda x: x * tf.tanh(tf.nn.softplus(x)),
        lambda x: x * np.tanh(ref.softplus(x)),
        ONE,
        types=SINGLE,
    ),
]
