"""Normalisation."""

from __future__ import annotations

from functools import partial

import numpy as np

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, keras, ops, same, tf
from ..cases import Layer, Op
from ..inputs import normal, positive
from ..shapes import ONE, SINGLE

layers = keras.layers
BATCH = "4x3x3x5; 17x1x1x5; 1x257x257x5"
STATISTICS = [normal, normal, normal, positive]


PROBES = [
    Layer(
        "batch-norm-training",
        same(layers.BatchNormalization),
        lambda x, a, b, *_: ref.standardise(x, (0, 1, 2)) * a + b,
        BATCH,
        gradients=3,
        weights="5 5 5 5",
        weight_fills=STATISTICS,
        training=True,
    ),
    Layer(
        "batch-norm-inference",
        same(layers.BatchNormalization),
        ref.batch_norm,
        BATCH,
        gradients=3,
        weights="5 5 5 5",
        weight_fills=STATISTICS,
    ),
    Layer(
        "batch-norm-dense",
        same(layers.BatchNormalization),
        lambda x, a, b, *_: ref.standardise(x, 0) * a + b,
        "8x17; 19x17",
        gradients=3,
        types=SINGLE,
        weights="17 17 17 17",
        weight_fills=STATISTICS,
        training=True,
    ),
    Layer(
        "layer-norm",
        same(layers.LayerNormalization),
        lambda x, a, b: ref.standardise(x, -1) * a + b,
        "2x4x17; 1x1x17; 1x4099x17",
        weights="17 17",
    ),
    Layer(
        "group-norm",
        same(partial(layers.GroupNormalization, 2)),
        values.group_norm,
        "2x4x4x6; 1x4x4x6",
        types=SINGLE,
        weights="6 6",
    ),
    Op(
        "moments",
        ByBackend(lambda x: tf.nn.moments(x, [1])[::-1], lambda x: ops.moments(x, [1])[::-1]),
        lambda x: (x.var(1), x.mean(1)),
        ONE,
    ),
    Op(
        "l2-normalise",
        lambda x: tf.math.l2_normalize(x, 1),
        lambda x: x / np.sqrt((x * x).sum(1, keepdims=True)),
        "4x8; 3x17; 1x65537",
    ),
    Op(
        "local-response",
        lambda x: tf.nn.local_response_normalization(x, 2),
        values.local_response,
        "2x4x4x8; 1x1x1x1; 1x3x5x17",
    ),
]
