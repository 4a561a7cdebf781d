"""Convolutions and pooling."""

from __future__ import annotations

from functools import partial
from typing import Any

import tensorflow as tf

from .....reference import kernels as ref
from .....reference import values
from .....tasks.ops.inputs import (
    distinct,
)
from .....tasks.ops.shapes import IMAGE
from ..functions import Op

CONV = "2x6x6x3 3x3x3x4; 1x1x1x1 1x1x1x1; 1x5x3x17 3x2x17x3; 1x257x257x1 2x2x1x1"
# Not a 1x1 kernel on one channel: in bfloat16, stock 2.21 reads uninitialised memory for its
# gradient, so the verdict would change from run to run.
STRIDED = CONV.replace("1x1x1x1 1x1x1x1", "1x1x1x1 3x3x1x1")
VALID = "2x8x8x3 3x3x3x4; 1x5x5x1 3x3x1x1; 1x7x5x17 3x3x17x3"
DEPTHWISE = "2x6x6x3 3x3x3x2; 1x1x1x1 3x3x1x1; 1x5x3x17 3x3x17x1"
VOLUME = "2x4x4x4x2; 1x2x2x2x1; 1x3x5x3x17"


def _transposed(x: Any, w: Any) -> Any:
    shape = tf.shape(x)
    return tf.nn.conv2d_transpose(x, w, [shape[0], 2 * shape[1], 2 * shape[2], tf.shape(w)[2]], 2)


PROBES = [
    Op(
        "conv1d",
        lambda x, w: tf.nn.conv1d(x, w, 1, "SAME"),
        ref.conv,
        "2x8x3 3x3x4; 1x1x1 1x1x1; 1x19x17 5x17x3; 1x65537x1 2x1x1",
    ),
    Op(
        "conv1d-65537-filters",
        lambda x, w: tf.nn.conv1d(x, w, 1, "SAME"),
        ref.conv,
        "1x2x1 1x1x65537",
    ),
    Op("conv2d", lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"), ref.conv, CONV),
    Op(
        "conv2d-valid",
        lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"),
        partial(ref.conv, same=False),
        VALID,
    ),
    Op(
        "conv2d-strided",
        lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"),
        partial(ref.conv, stride=2),
        STRIDED,
    ),
    Op(
        "conv2d-pointwise",
        lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
        ref.conv,
        "2x4x4x8 1x1x8x16; 1x3x5x17 1x1x17x19",
    ),
    Op(
        "conv2d-dilated",
        lambda x, w: tf.nn.conv2d(x, w, 1, "SAME", dilations=2),
        partial(ref.conv, dilation=2),
        VALID,
    ),
    Op(
        "conv2d-grouped",
        lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
        values.grouped_conv,
        "2x5x5x4 3x3x2x6; 1x1x1x4 3x3x2x6",
        gradients=0,
    ),
    Op(
        "conv2d-transpose",
        _transposed,
        values.conv_transpose,
        "2x4x4x3 3x3x4x3; 1x1x1x1 3x3x1x1; 1x3x5x17 3x3x3x17",
    ),
    Op(
        "conv3d",
        lambda x, w: tf.nn.conv3d(x, w, [1] * 5, "SAME"),
        ref.conv,
        "2x3x4x4x2 2x3x3x2x3; 1x1x1x1x1 1x1x1x1x1; 1x3x3x3x17 2x2x2x17x3",
    ),
    Op(
        "depthwise",
        lambda x, w: tf.nn.depthwise_conv2d(x, w, [1] * 4, "SAME"),
        ref.depthwise,
        DEPTHWISE,
    ),
    Op(
        "depthwise-strided",
        lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"),
        partial(ref.depthwise, stride=2),
        DEPTHWISE,
    ),
    Op(
        "max-pool",
        lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"),
        lambda x: ref.max_pool(x, 2, 2, False),
        IMAGE,
        [distinct],
    ),
    Op(
        "max-pool-overlapping",
        lambda x: tf.nn.max_pool2d(x, 3, 2, "SAME"),
        lambda x: ref.max_pool(x, 3, 2, True),
        IMAGE,
        [distinct],
    ),
    Op(
        "max-pool3d",
        lambda x: tf.nn.max_pool3d(x, 2, 2, "VALID"),
        lambda x: ref.max_pool(x, 2, 2, False),
        VOLUME,
        [distinct],
    ),
    Op(
        "average-pool",
        lambda x: tf.nn.avg_pool2d(x, 2, 2, "VALID"),
        lambda x: ref.average_pool(x, 2, 2, False),
        IMAGE,
    ),
    Op(
        "average-pool-padded",
        lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"),
        lambda x: ref.average_pool(x, 3, 2, True),
        IMAGE,
    ),
    Op("global-average-pool", lambda x: tf.reduce_mean(x, (1, 2)), lambda x: x.mean((1, 2)), IMAGE),
]
