"""Activations."""

from __future__ import annotations

from functools import partial

import numpy as np

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import wide
from ..shapes import IMAGE, ONE, TALL

PROBES = [
    Op("relu", ByBackend(tf.nn.relu, ops.relu), ref.relu, ONE),
    Op("relu-image", tf.nn.relu, ref.relu, IMAGE),
    Op("relu6", tf.nn.relu6, lambda x: np.clip(x, 0, 6), ONE, [wide]),
    Op(
        "leaky-relu",
        ByBackend(tf.nn.leaky_relu, ops.leaky_relu),
        lambda x: np.maximum(x, 0.2 * x),
        ONE,
    ),
    Op("elu", ByBackend(tf.nn.elu, ops.elu), ref.elu, ONE),
    Op("selu", tf.nn.selu, lambda x: 1.050700987 * ref.elu(x, 1.673263242), ONE),
    Op(
        "gelu",
        ByBackend(tf.nn.gelu, partial(ops.gelu, approximate=False)),
        lambda x: x * ref.normal_cdf(x),
        ONE,
    ),
    Op(
        "gelu-tanh",
        ByBackend(partial(tf.nn.gelu, approximate=True), partial(ops.gelu, approximate=True)),
        values.gelu_tanh,
        ONE,
    ),
    Op("swish", ByBackend(tf.nn.swish, ops.silu), lambda x: x * ref.sigmoid(x), ONE),
    Op("sigmoid", ByBackend(tf.sigmoid, ops.sigmoid), ref.sigmoid, ONE, [wide]),
    Op("tanh", ByBackend(tf.tanh, ops.tanh), np.tanh, ONE),
    Op(
        "tanh-saturated",
        ByBackend(lambda x: tf.tanh(x * 32), lambda x: ops.tanh(x * 32)),
        lambda x: np.tanh(x * 32),
        ONE,
        [wide],
        0,
    ),
    Op("softplus", ByBackend(tf.nn.softplus, ops.softplus), ref.softplus, ONE, [wide]),
    Op("softsign", tf.nn.softsign, lambda x: x / (1 + abs(x)), ONE),
    Op("softmax", ByBackend(tf.nn.softmax, ops.softmax), ref.softmax, ONE),
    Op("softmax-axis", lambda x: tf.nn.softmax(x, 0), lambda x: ref.softmax(x, 0), TALL),
    Op(
        "softmax-large",
        lambda x: tf.nn.softmax(x * 64),
        lambda x: ref.softmax(x * 64),
        "4x8",
        [wide],
        0,
    ),
    Op("log-softmax", ByBackend(tf.nn.log_softmax, ops.log_softmax), ref.log_softmax, ONE),
]
