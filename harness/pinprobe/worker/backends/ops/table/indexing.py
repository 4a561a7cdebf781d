"""Gathers, scatters, and the ops that move data about."""

from __future__ import annotations

from functools import partial

import numpy as np

from ....reference import values
from ..calls import ByBackend, keras, ops, same, tf
from ..cases import Layer, Op
from ..inputs import below, distinct, index, normal
from ..shapes import IMAGE, ONE, SINGLE, TWO

ROWS = "8x4 6; 1x1 1; 17x3 19; 65537x1 33"
SEGMENTS = "8x4 8; 1x1 1; 19x17 19; 65537x1 65537"
SCATTER = "8x4 6 6x4; 1x1 1 1x1; 17x3 19 19x3; 65537x1 33 33x1"
MARGINS = [[1, 2], [2, 1]]

PROBES = [
    Op(
        "gather",
        ByBackend(tf.gather, partial(ops.take, axis=0)),
        lambda x, i: x[i],
        ROWS,
        [normal, index(0)],
    ),
    Op(
        "gather-axis",
        partial(tf.gather, axis=1),
        lambda x, i: x[:, i],
        "4x8 6; 1x1 1; 3x17 19; 1x65537 33",
        [normal, index(1)],
    ),
    Op(
        "gather-batched",
        ByBackend(partial(tf.gather, axis=1, batch_dims=1), partial(ops.take_along_axis, axis=1)),
        lambda x, i: np.take_along_axis(x, i, 1),
        "4x8 4x6; 1x1 1x1; 3x17 3x19; 2x65537 2x33",
        [normal, index(1)],
    ),
    Op(
        "gather-nd",
        lambda x, i: tf.gather_nd(x, i[:, None]),
        lambda x, i: x[i],
        ROWS,
        [normal, index(0)],
    ),
    Op(
        "argsort-gather",
        lambda x, noise: tf.gather(x, tf.argsort(noise), axis=1, batch_dims=1),
        lambda x, noise: np.take_along_axis(x, noise.argsort()[..., None], 1),
        "4x20x3 4x20",
        [normal, distinct],
        1,
    ),
    Layer(
        "embedding",
        same(partial(keras.layers.Embedding, 65537, 2)),
        lambda i, w: w[i],
        "4x8; 1x1; 3x17",
        [below(65537)],
        types=SINGLE,
        weights="65537x2",
    ),
    Op(
        "scatter-nd",
        lambda x, i, u: tf.scatter_nd(i[:, None], u, tf.shape(x)),
        lambda x, i, u: values.scatter(x * 0, i, u),
        SCATTER,
        [normal, index(0)],
    ),
    Op(
        "scatter-add",
        lambda x, i, u: tf.tensor_scatter_nd_add(x, i[:, None], u),
        values.scatter,
        SCATTER,
        [normal, index(0)],
    ),
    Op(
        "segment-sum",
        ByBackend(
            lambda x, i: tf.math.unsorted_segment_sum(x, i, 5),
            lambda x, i: ops.segment_sum(x, i, 5),
        ),
        lambda x, i: values.scatter(np.zeros((5, x.shape[1])), i, x),
        SEGMENTS,
        [normal, below(5)],
    ),
    Op(
        "one-hot",
        ByBackend(
            lambda x, i: tf.one_hot(i, tf.shape(x)[0], dtype=x.dtype),
            lambda x, i: ops.one_hot(i, x.shape[0]),
            types=SINGLE,
        ),
        lambda x, i: 1.0 * (i[:, None] == np.arange(len(x))),
        "8 6; 1 1; 17 19; 65537 2",
        [normal, index(0)],
        0,
    ),
    Op("where", lambda x: tf.where(x > 0), lambda x: np.argwhere(x > 0), ONE, gradients=0),
    Op(
        "strided-slice",
        ByBackend(lambda x: x[::-1, ::2], lambda x: ops.flip(x, 0)[:, ::2]),
        lambda x: x[::-1, ::2],
        ONE,
    ),
    Op(
        "concat",
        ByBackend(lambda a, b: tf.concat([a, b], 1), lambda a, b: ops.concatenate([a, b], 1)),
        lambda a, b: np.hstack([a, b]),
        TWO,
    ),
    Op(
        "split",
        lambda x: tf.split(x, 2, 1),
        lambda x: np.split(x, 2, 1),
        "4x8; 1x2; 3x34; 1x131074",
    ),
    Op("stack", lambda a, b: tf.stack([a, b], 1), lambda a, b: np.stack([a, b], 1), TWO),
    Op(
        "transpose",
        lambda x: tf.transpose(x, (0, 3, 1, 2)),
        lambda x: x.transpose(0, 3, 1, 2),
        IMAGE,
    ),
    Op(
        "tile",
        ByBackend(lambda x: tf.tile(x, (2, 3)), lambda x: ops.tile(x, (2, 3))),
        lambda x: np.tile(x, (2, 3)),
        ONE,
    ),
    Op(
        "pad",
        ByBackend(lambda x: tf.pad(x, MARGINS), lambda x: ops.pad(x, MARGINS)),
        lambda x: np.pad(x, MARGINS, "constant"),
        ONE,
    ),
    Op(
        "pad-reflect",
        lambda x: tf.pad(x, MARGINS, "REFLECT"),
        lambda x: np.pad(x, MARGINS, "reflect"),
        "4x8; 3x17; 3x65537",
    ),
    Op("roll", lambda x: tf.roll(x, 3, 1), lambda x: np.roll(x, 3, 1), ONE),
]
