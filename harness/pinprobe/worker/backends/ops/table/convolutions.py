"""Convolutions and pooling."""

from __future__ import annotations

from functools import partial
from typing import Any

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import distinct
from ..shapes import IMAGE, SINGLE

CONV = "2x6x6x3 3x3x3x4; 1x1x1x1 1x1x1x1; 1x5x3x17 3x2x17x3; 1x257x257x1 2x2x1x1"
# Not a 1x1 kernel on one channel: in bfloat16, stock 2.21 reads uninitialised memory for its
# gradient, so the verdict would change from run to run.
STRIDED = CONV.replace("1x1x1x1 1x1x1x1", "1x1x1x1 3x3x1x1")
VALID = "2x8x8x3 3x3x3x4; 1x5x5x1 3x3x1x1; 1x7x5x17 3x3x17x3"
DEPTHWISE = "2x6x6x3 3x3x3x2; 1x1x1x1 3x3x1x1; 1x5x3x17 3x3x17x1"
EVEN = "2x7x6x17; 1x257x257x1"
"""With an even side, on which a window of 3 and a stride of 2 are padded unevenly."""
TURNED = "2x7x5x4 6x8x3x3; 1x8x8x16 16x32x3x3; 1x4x4x8 8x16x1x1"
VOLUME = "2x4x4x4x2; 1x2x2x2x1; 1x3x5x3x17"
_conv = partial(ops.conv, padding="same")


def _non_contiguous(x: Any, w: Any) -> Any:
    return _conv(ops.swapaxes(x, 1, 2), ops.transpose(w)[:, :, ::2])


def _transposed(x: Any, w: Any) -> Any:
    shape = tf.shape(x)
    return tf.nn.conv2d_transpose(x, w, [shape[0], 2 * shape[1], 2 * shape[2], tf.shape(w)[2]], 2)


PROBES = [
    Op(
        "conv1d",
        ByBackend(
            lambda x, w: tf.nn.conv1d(x, w, 1, "SAME"),
            _conv,
            shapes="1x19x17 5x17x3; 1x2x1 1x1x65537",
        ),
        ref.conv,
        "2x8x3 3x3x4; 1x1x1 1x1x1; 1x19x17 5x17x3; 1x65537x1 2x1x1",
    ),
    Op(
        "conv1d-65537-filters",
        lambda x, w: tf.nn.conv1d(x, w, 1, "SAME"),
        ref.conv,
        "1x2x1 1x1x65537",
    ),
    Op("conv2d", ByBackend(lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"), _conv), ref.conv, CONV),
    Op(
        "conv2d-valid",
        lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"),
        partial(ref.conv, same=False),
        VALID,
    ),
    Op(
        "conv2d-strided",
        ByBackend(
            lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"),
            partial(_conv, strides=2),
            shapes="2x8x6x17 3x3x17x3; 1x257x257x1 2x2x1x1",
        ),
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
        ByBackend(
            lambda x, w: tf.nn.conv2d(x, w, 1, "SAME", dilations=2), partial(_conv, dilation_rate=2)
        ),
        partial(ref.conv, dilation=2),
        VALID,
    ),
    Op(
        "conv2d-non-contiguous",
        ByBackend(None, _non_contiguous, shapes=TURNED),
        lambda x, w: ref.conv(x.swapaxes(1, 2), w.T[:, :, ::2]),
        TURNED,
    ),
    Op(
        "conv2d-grouped",
        ByBackend(
            lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
            _conv,
            shapes="2x5x5x4 3x3x2x6",
            gradients=None,
        ),
        values.grouped_conv,
        "2x5x5x4 3x3x2x6; 1x1x1x4 3x3x2x6",
        gradients=0,
    ),
    Op(
        "conv2d-transpose",
        ByBackend(
            _transposed, partial(ops.conv_transpose, strides=2, padding="same"), types=SINGLE
        ),
        values.conv_transpose,
        "2x4x4x3 3x3x4x3; 1x1x1x1 3x3x1x1; 1x3x5x17 3x3x3x17",
    ),
    Op(
        "conv3d",
        ByBackend(
            lambda x, w: tf.nn.conv3d(x, w, [1] * 5, "SAME"), _conv, shapes="2x3x4x4x2 2x3x3x2x3"
        ),
        ref.conv,
        "2x3x4x4x2 2x3x3x2x3; 1x1x1x1x1 1x1x1x1x1; 1x3x3x3x17 2x2x2x17x3",
    ),
    Op(
        "depthwise",
        ByBackend(
            lambda x, w: tf.nn.depthwise_conv2d(x, w, [1] * 4, "SAME"),
            partial(ops.depthwise_conv, padding="same"),
            shapes="2x6x5x3 3x3x3x2",
        ),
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
        ByBackend(
            lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"),
            lambda x: ops.max_pool(x, 2, 2),
            shapes=EVEN,
        ),
        lambda x: ref.max_pool(x, 2, 2, False),
        IMAGE,
        [distinct],
    ),
    Op(
        "max-pool-overlapping",
        ByBackend(
            lambda x: tf.nn.max_pool2d(x, 3, 2, "SAME"),
            lambda x: ops.max_pool(x, 3, 2, "same"),
            shapes=EVEN,
        ),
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
        ByBackend(
            lambda x: tf.nn.avg_pool2d(x, 2, 2, "VALID"),
            lambda x: ops.average_pool(x, 2, 2),
            shapes=EVEN,
        ),
        lambda x: ref.average_pool(x, 2, 2, False),
        IMAGE,
    ),
    Op(
        "average-pool-padded",
        ByBackend(
            lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"),
            lambda x: ops.average_pool(x, 3, 2, "same"),
            shapes=EVEN,
        ),
        lambda x: ref.average_pool(x, 3, 2, True),
        IMAGE,
    ),
    Op("global-average-pool", lambda x: tf.reduce_mean(x, (1, 2)), lambda x: x.mean((1, 2)), IMAGE),
]
