"""Activations."""

from __future__ import annotations

import numpy as np
import tensorflow as tf

from .....reference import kernels as ref
from .....reference import values
from .....tasks.ops.inputs import (
    wide,
)
from .....tasks.ops.shapes import IMAGE, ONE, TALL
from ..functions import Op

PROBES = [
    Op("relu", tf.nn.relu, ref.relu, ONE),
    Op("relu-image", tf.nn.relu, ref.relu, IMAGE),
    Op("relu6", tf.nn.relu6, lambda x: np.clip(x, 0, 6), ONE, [wide]),
    Op("leaky-relu", tf.nn.leaky_relu, lambda x: np.maximum(x, 0.2 * x), ONE),
    Op("elu", tf.nn.elu, ref.elu, ONE),
    Op("selu", tf.nn.selu, lambda x: 1.050700987 * ref.elu(x, 1.673263242), ONE),
    Op("gelu", lambda x: tf.nn.gelu(x), lambda x: x * ref.normal_cdf(x), ONE),
    Op("gelu-tanh", lambda x: tf.nn.gelu(x, approximate=True), values.gelu_tanh, ONE),
    Op("swish", tf.nn.swish, lambda x: x * ref.sigmoid(x), ONE),
    Op("sigmoid", tf.sigmoid, ref.sigmoid, ONE, [wide]),
    Op("tanh", tf.tanh, np.tanh, ONE),
    Op("tanh-saturated", lambda x: tf.tanh(x * 32), lambda x: np.tanh(x * 32), ONE, [wide], 0),
    Op("softplus", tf.nn.softplus, ref.softplus, ONE, [wide]),
    Op("softsign", tf.nn.softsign, lambda x: x / (1 + abs(x)), ONE),
    Op("softmax", tf.nn.softmax, ref.softmax, ONE),
    Op("softmax-axis", lambda x: tf.nn.softmax(x, 0), lambda x: ref.softmax(x, 0), TALL),
    Op(
        "softmax-large",
        lambda x: tf.nn.softmax(x * 64),
        lambda x: ref.softmax(x * 64),
        "4x8",
        [wide],
        0,
    ),
    Op("log-softmax", tf.nn.log_softmax, ref.log_softmax, ONE),
]
