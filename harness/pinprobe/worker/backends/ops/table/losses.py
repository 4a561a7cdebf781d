"""Losses. The predictions come first, and only they are differentiated."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, keras, ops, same, tf
from ..cases import Op, to_array
from ..inputs import Array, below, binary, halves, index, normal, unit, wide
from ..shapes import SINGLE, TWO
from ..stateful import Feature

losses = keras.losses
LABELLED = "4x8 4; 1x1 1; 3x17 3; 2x65537 2"
COLUMN = "3x17 3x17; 1x65537 1x65537; 3x5x1 3x5x1"
"""With a last axis of 1, which Keras may squeeze away."""
SEVERAL = "4x8 4x8; 3x17 3x17; 1x65537 1x65537"


def _shares(x: Array) -> Array:
    return x / x.sum(-1, keepdims=True)


def _ctc(logits: Any, labels: Any) -> Any:
    sparse = tf.sparse.from_dense(labels + 1)
    return tf.nn.ctc_loss(sparse, logits, None, [8, 8], logits_time_major=False, blank_index=0)


def _loss_of_nan(predictions: Array, labels: Array) -> list[Array]:
    """A finite loss would hide the NaN from TerminateOnNaN. An error, as torch's, hides nothing."""
    predictions[0] = np.nan
    with contextlib.suppress(RuntimeError):
        return [np.isnan(to_array(ops.binary_crossentropy(labels, predictions)))]
    return [np.isnan(predictions)]


PROBES = [
    Op(
        "softmax-cross-entropy",
        lambda x, y: tf.nn.softmax_cross_entropy_with_logits(
            tf.one_hot(y, tf.shape(x)[1], dtype=x.dtype), x
        ),
        lambda x, y: -values.pick(ref.log_softmax(x), y),
        LABELLED,
        [normal, index(1)],
    ),
    Op(
        "sparse-cross-entropy",
        ByBackend(
            lambda x, y: tf.nn.sparse_softmax_cross_entropy_with_logits(y, x),
            lambda x, y: ops.sparse_categorical_crossentropy(y, x, from_logits=True),
        ),
        lambda x, y: -values.pick(ref.log_softmax(x), y),
        LABELLED,
        [normal, index(1)],
    ),
    Op(
        "sigmoid-cross-entropy",
        ByBackend(
            lambda x, y: tf.nn.sigmoid_cross_entropy_with_logits(y, x),
            lambda x, y: ops.binary_crossentropy(y, x, from_logits=True),
            shapes=COLUMN,
        ),
        lambda x, y: ref.softplus(x) - x * y,
        TWO,
        [wide, binary],
        1,
    ),
    Op(
        "categorical-crossentropy",
        same(lambda p, y: losses.categorical_crossentropy(y, p)),
        lambda p, y: -(y * np.log(_shares(p))).sum(1),
        SEVERAL,
        [unit, unit],
        1,
        SINGLE,
    ),
    Op(
        "binary-crossentropy",
        same(lambda p, y: losses.binary_crossentropy(y, p), shapes=COLUMN),
        lambda p, y: -np.log(abs(1 - y - p)).mean(-1),
        TWO,
        [unit, binary],
        1,
        SINGLE,
    ),
    Op(
        "mean-squared-error",
        lambda p, y: losses.MSE(y, p),
        lambda p, y: ((p - y) ** 2).mean(1),
        TWO,
        gradients=1,
    ),
    Op(
        "mean-absolute-error",
        lambda p, y: losses.MAE(y, p),
        lambda p, y: abs(p - y).mean(1),
        TWO,
        [normal, halves],
        1,
    ),
    Op(
        "huber",
        same(lambda p, y: losses.Huber()(y, p)),
        values.huber,
        TWO,
        [normal, halves],
        1,
        SINGLE,
    ),
    Op(
        "kl-divergence",
        lambda p, y: losses.KLD(y, p),
        lambda p, y: (y * np.log(y / p)).sum(1),
        TWO,
        [unit, unit],
        1,
        SINGLE,
    ),
    Feature(
        "binary-crossentropy-nan",
        ByBackend(None, _loss_of_nan),
        lambda p, y: [np.arange(4) == 0],
        "4 4",
        [unit, binary],
    ),
    Op("ctc", _ctc, None, "2x8x5 2x3", [normal, below(4)]),
]
