"""Every probe, by name. The layers' are in `layers`, and those with state in `features`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from keras import losses, ops

from ....reference import kernels as ref
from ....reference import values
from ....tasks.ops.inputs import (
    below,
    binary,
    distinct,
    halves,
    index,
    narrow,
    normal,
    positive,
    unit,
    wide,
)
from ....tasks.ops.shapes import SINGLE
from .features import FEATURES
from .functions import Op
from .layers import IMAGE, LAYERS

# Two cases each, since every shape is compiled anew: odd and past 16, and past 65,536.
ONE = "3x17; 1x65537"
TWO = "3x17 3x17; 1x65537 1x65537"
LABELLED = "3x17 3; 2x65537 2"
ROWS = "17x3 19; 65537x1 33"
BATCHED = "3x5x17 3x17x3; 65537x1x2 65537x2x1"
CONV = "2x7x5x17 3x3x17x3; 1x257x257x1 2x2x1x1"
MARGINS = [[1, 2], [2, 1]]

ACTIVATIONS = [
    Op("relu", ops.relu, ref.relu, ONE),
    Op("leaky-relu", ops.leaky_relu, lambda x: np.maximum(x, 0.2 * x), ONE),
    Op("elu", ops.elu, ref.elu, ONE),
    Op("gelu", partial(ops.gelu, approximate=False), lambda x: x * ref.normal_cdf(x), ONE),
    Op("gelu-tanh", partial(ops.gelu, approximate=True), values.gelu_tanh, ONE),
    Op("swish", ops.silu, lambda x: x * ref.sigmoid(x), ONE),
    Op("sigmoid", ops.sigmoid, ref.sigmoid, ONE, [wide]),
    Op("tanh", ops.tanh, np.tanh, ONE),
    Op("tanh-saturated", lambda x: ops.tanh(x * 32), lambda x: np.tanh(x * 32), ONE, [wide], 0),
    Op("softplus", ops.softplus, ref.softplus, ONE, [wide]),
    Op("softmax", ops.softmax, ref.softmax, ONE),
    Op("log-softmax", ops.log_softmax, ref.log_softmax, ONE),
]
ARITHMETIC = [
    Op("add", ops.add, np.add, "3x17 17; 1x65537 65537"),
    Op("multiply", ops.multiply, np.multiply, "3x17 3x1; 65537x2 65537x1"),
    Op("divide", ops.divide, np.divide, TWO, [normal, positive]),
    Op("power", ops.power, np.power, TWO, [positive, narrow]),
    Op("maximum", ops.maximum, np.maximum, TWO, [normal, halves]),
    Op("exp", ops.exp, np.exp, ONE),
    Op("log", ops.log, np.log, ONE, [positive]),
    Op("rsqrt", ops.rsqrt, lambda x: 1 / np.sqrt(x), ONE, [positive]),
    Op("sin", ops.sin, np.sin, ONE),
    Op("round", ops.round, np.round, ONE, [halves], 0),
    Op("clip", lambda x: ops.clip(x, -0.5, 1), lambda x: np.clip(x, -0.5, 1), ONE),
    Op("select", lambda a, b: ops.where(a > 0, a, b), lambda a, b: np.where(a > 0, a, b), TWO),
    Op("cast", lambda x: ops.cast(x, "int32"), lambda x: x.astype("int32"), ONE, [wide], 0),
    Op(
        "integer-division",
        lambda n: (ops.floor_divide(n, 7), ops.mod(n, 7)),
        lambda n: divmod(n, 7),
        ONE,
        [below(2**31 - 1)],
        types=SINGLE,
    ),
    Op("matmul", ops.matmul, np.matmul, "3x17 17x19; 1x1 1x1; 65537x2 2x3; 2x65537 65537x2"),
    Op(
        "matmul-transposed",
        lambda a, b: ops.matmul(ops.transpose(a), ops.transpose(b)),
        lambda a, b: a.T @ b.T,
        "17x3 19x17; 2x3 65537x2",
    ),
    Op("batch-matmul", ops.matmul, np.matmul, BATCHED),
    Op("einsum", partial(ops.einsum, "bij,bjk->bki"), partial(np.einsum, "bij,bjk->bki"), BATCHED),
]
REDUCTIONS = [
    Op("sum", lambda x: ops.sum(x, 0), lambda x: x.sum(0), "17x3; 65537x1", [positive]),
    Op("mean", lambda x: ops.mean(x, 1), lambda x: x.mean(1), ONE, [positive]),
    Op("max", lambda x: ops.max(x, 1), lambda x: x.max(1), ONE, [distinct]),
    Op("moments", lambda x: ops.moments(x, [1])[::-1], lambda x: (x.var(1), x.mean(1)), ONE),
    Op("cumsum", lambda x: ops.cumsum(x, 1), lambda x: x.cumsum(1), ONE, [positive]),
    Op("argmax", lambda x: ops.argmax(x, 1), lambda x: x.argmax(1), ONE, [distinct], 0),
    Op("argsort", ops.argsort, np.argsort, ONE, [distinct], 0),
    Op(
        "top-20",
        lambda x: tuple(ops.top_k(x, 20)),
        lambda x: values.top_k(x, 20),
        "3x101; 1x65537",
        [distinct],
    ),
]
INDEXING = [
    Op("gather", partial(ops.take, axis=0), lambda x, i: x[i], ROWS, [normal, index(0)]),
    Op(
        "gather-batched",
        partial(ops.take_along_axis, axis=1),
        partial(np.take_along_axis, axis=1),
        "3x17 3x19; 2x65537 2x33",
        [normal, index(1)],
    ),
    Op(
        "segment-sum",
        lambda x, i: ops.segment_sum(x, i, 5),
        lambda x, i: values.scatter(np.zeros((5, x.shape[1])), i, x),
        "19x17 19; 65537x1 65537",
        [normal, below(5)],
    ),
    Op(
        "one-hot",
        lambda x, i: ops.one_hot(i, x.shape[0]),
        lambda x, i: 1.0 * (i[:, None] == np.arange(len(x))),
        "17 19; 65537 2",
        [normal, index(0)],
        0,
        SINGLE,
    ),
    Op("strided-slice", lambda x: ops.flip(x, 0)[:, ::2], lambda x: x[::-1, ::2], ONE),
    Op("concat", lambda a, b: ops.concatenate([a, b], 1), lambda a, b: np.hstack([a, b]), TWO),
    Op("tile", lambda x: ops.tile(x, (2, 3)), lambda x: np.tile(x, (2, 3)), ONE),
    Op("pad", lambda x: ops.pad(x, MARGINS), lambda x: np.pad(x, MARGINS), ONE),
]
IMAGES = [
    Op("conv1d", partial(ops.conv, padding="same"), ref.conv, "1x19x17 5x17x3; 1x2x1 1x1x65537"),
    Op("conv2d", partial(ops.conv, padding="same"), ref.conv, CONV),
    Op(
        "conv2d-strided",
        partial(ops.conv, strides=2, padding="same"),
        partial(ref.conv, stride=2),
        "2x8x6x17 3x3x17x3; 1x257x257x1 2x2x1x1",
    ),
    Op(
        "conv2d-dilated",
        partial(ops.conv, padding="same", dilation_rate=2),
        partial(ref.conv, dilation=2),
        "1x7x5x17 3x3x17x3",
    ),
    Op(
        "conv2d-non-contiguous",
        lambda x, w: ops.conv(ops.swapaxes(x, 1, 2), ops.transpose(w)[:, :, ::2], padding="same"),
        lambda x, w: ref.conv(x.swapaxes(1, 2), w.T[:, :, ::2]),
        "2x7x5x4 6x8x3x3; 1x8x8x16 16x32x3x3; 1x4x4x8 8x16x1x1",
    ),
    Op("conv2d-grouped", partial(ops.conv, padding="same"), values.grouped_conv, "2x5x5x4 3x3x2x6"),
    Op("conv3d", partial(ops.conv, padding="same"), ref.conv, "2x3x4x4x2 2x3x3x2x3"),
    Op("depthwise", partial(ops.depthwise_conv, padding="same"), ref.depthwise, "2x6x5x3 3x3x3x2"),
    Op(
        "max-pool",
        lambda x: ops.max_pool(x, 2, 2),
        lambda x: ref.max_pool(x, 2, 2, False),
        IMAGE,
        [distinct],
    ),
    Op(
        "max-pool-overlapping",
        lambda x: ops.max_pool(x, 3, 2, "same"),
        lambda x: ref.max_pool(x, 3, 2, True),
        IMAGE,
        [distinct],
    ),
    Op(
        "average-pool",
        lambda x: ops.average_pool(x, 2, 2),
        lambda x: ref.average_pool(x, 2, 2, False),
        IMAGE,
    ),
    Op(
        "average-pool-padded",
        lambda x: ops.average_pool(x, 3, 2, "same"),
        lambda x: ref.average_pool(x, 3, 2, True),
        IMAGE,
    ),
    Op(
        "resize-bilinear",
        lambda x: ops.image.resize(x, (11, 9)),
        lambda x: values.resize(x, (11, 9), True),
        "2x7x5x3",
        types=SINGLE,
    ),
]
LOSSES = [
    Op(
        "sparse-cross-entropy",
        lambda x, y: ops.sparse_categorical_crossentropy(y, x, from_logits=True),
        lambda x, y: -values.pick(ref.log_softmax(x), y),
        LABELLED,
        [normal, index(1)],
    ),
    Op(
        "sigmoid-cross-entropy",
        lambda x, y: ops.binary_crossentropy(y, x, from_logits=True),
        lambda x, y: ref.softplus(x) - x * y,
        f"{TWO}; 3x5x1 3x5x1",
        [wide, binary],
        1,
    ),
    Op(
        "categorical-crossentropy",
        lambda p, y: losses.categorical_crossentropy(y, p),
        lambda p, y: -(y * np.log(p / p.sum(1, keepdims=True))).sum(1),
        TWO,
        [unit, unit],
        1,
        SINGLE,
    ),
    Op(
        "binary-crossentropy",
        lambda p, y: losses.binary_crossentropy(y, p),
        lambda p, y: -np.log(abs(1 - y - p)).mean(-1),
        f"{TWO}; 3x5x1 3x5x1",
        [unit, binary],
        1,
        SINGLE,
    ),
    Op("huber", lambda p, y: losses.Huber()(y, p), values.huber, TWO, [normal, halves], 1, SINGLE),
]
FAMILIES: list[list[Any]] = [
    *(ACTIVATIONS, ARITHMETIC, REDUCTIONS, INDEXING, IMAGES, LOSSES),
    *(LAYERS, FEATURES),
]
PROBES: dict[str, Any] = {probe.name: probe for family in FAMILIES for probe in family}
