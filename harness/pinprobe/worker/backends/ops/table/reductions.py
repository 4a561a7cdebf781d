"""Reductions, sorting and top-k."""

from __future__ import annotations

import numpy as np

from ....reference import values
from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import distinct, index, positive
from ..shapes import ONE, SINGLE, TALL

PROBES = [
    Op("sum", tf.reduce_sum, np.sum, ONE, [positive]),
    Op("sum-rows", lambda x: tf.reduce_sum(x, 1), lambda x: x.sum(1), ONE, [positive]),
    Op(
        "sum-columns",
        ByBackend(lambda x: tf.reduce_sum(x, 0), lambda x: ops.sum(x, 0)),
        lambda x: x.sum(0),
        TALL,
        [positive],
    ),
    Op(
        "mean",
        ByBackend(lambda x: tf.reduce_mean(x, 1), lambda x: ops.mean(x, 1)),
        lambda x: x.mean(1),
        ONE,
        [positive],
    ),
    Op(
        "max",
        ByBackend(lambda x: tf.reduce_max(x, 1), lambda x: ops.max(x, 1)),
        lambda x: x.max(1),
        ONE,
        [distinct],
    ),
    Op("min", lambda x: tf.reduce_min(x, 0), lambda x: x.min(0), TALL, [distinct]),
    Op(
        "product", lambda x: tf.reduce_prod(x, 1), lambda x: x.prod(1), "4x4; 1x1; 17x3", [positive]
    ),
    Op(
        "log-sum-exp",
        lambda x: tf.reduce_logsumexp(x, 1),
        lambda x: np.log(np.exp(x).sum(1)),
        ONE,
        types=SINGLE,
    ),
    Op(
        "any-all",
        lambda x: (tf.reduce_any(x > 1, 1), tf.reduce_all(x < 1, 1)),
        lambda x: ((x > 1).any(1), (x < 1).all(1)),
        ONE,
        gradients=0,
    ),
    Op(
        "cumsum",
        ByBackend(lambda x: tf.cumsum(x, 1), lambda x: ops.cumsum(x, 1)),
        lambda x: x.cumsum(1),
        ONE,
        [positive],
    ),
    Op("l2-loss", tf.nn.l2_loss, lambda x: (x * x).sum() / 2, ONE),
    Op(
        "argmax",
        ByBackend(lambda x: tf.argmax(x, 1), lambda x: ops.argmax(x, 1)),
        lambda x: x.argmax(1),
        ONE,
        [distinct],
        0,
    ),
    Op("argmin", lambda x: tf.argmin(x, 0), lambda x: x.argmin(0), TALL, [distinct], 0),
    Op(
        "argmax-last",
        lambda x: tf.argmax(tf.cumsum(x, 1), 1),
        lambda x: x.cumsum(1).argmax(1),
        "1x65537",
        [positive],
        0,
    ),
    Op("sort", tf.sort, np.sort, "20; 1; 17; 65537", [distinct], 0),
    Op(
        "sort-descending",
        lambda x: tf.sort(x, direction="DESCENDING"),
        lambda x: -np.sort(-x),
        ONE,
        [distinct],
        0,
    ),
    Op("argsort", ByBackend(tf.argsort, ops.argsort), np.argsort, ONE, [distinct], 0),
    Op("top-1", tf.math.top_k, lambda x: values.top_k(x, 1), ONE, [distinct]),
    Op(
        "top-20",
        ByBackend(lambda x: tf.math.top_k(x, 20), lambda x: tuple(ops.top_k(x, 20))),
        lambda x: values.top_k(x, 20),
        "4x32; 1x20; 3x101; 1x65537",
        [distinct],
    ),
    Op(
        "in-top-k",
        lambda x, y: tf.math.in_top_k(y, x, 3),
        lambda x, y: (x > values.pick(x, y)[:, None]).sum(1) < 3,
        "16x8 16; 1x1 1; 33x17 33",
        [distinct, index(1)],
        0,
        SINGLE,
    ),
]
