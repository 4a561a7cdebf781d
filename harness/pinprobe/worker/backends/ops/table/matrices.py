"""Matrix products and linear algebra."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..calls import ByBackend, ops, tf
from ..cases import Op
from ..inputs import Array, narrow
from ..shapes import ONE, SINGLE

PRODUCT = "4x8 8x6; 1x1 1x1; 3x17 17x19; 65537x2 2x3; 2x65537 65537x2; 96x128 128x80"
BATCHED = "2x4x8 2x8x6; 1x1x1 1x1x1; 3x5x17 3x17x3; 65537x1x2 65537x2x1"
SQUARE = "2x4x4; 1x1x1; 1x17x17"


def _definite(x: Any) -> Any:
    return tf.matmul(x, x, transpose_b=True) + tf.eye(tf.shape(x)[-1], dtype=x.dtype)


def _definite_reference(x: Array) -> Array:
    return x @ x.swapaxes(1, 2) + np.eye(x.shape[-1])


def _mel_spectrogram(sound: Any) -> Any:
    power = tf.abs(tf.signal.stft(sound, 64, 32))
    return tf.tensordot(power, tf.signal.linear_to_mel_weight_matrix(8, 33), 1)


PROBES = [
    Op(
        "matmul",
        ByBackend(
            tf.matmul, ops.matmul, shapes="3x17 17x19; 1x1 1x1; 65537x2 2x3; 2x65537 65537x2"
        ),
        np.matmul,
        PRODUCT,
    ),
    Op(
        "matmul-transposed",
        ByBackend(
            partial(tf.matmul, transpose_a=True, transpose_b=True),
            lambda a, b: ops.matmul(ops.transpose(a), ops.transpose(b)),
        ),
        lambda a, b: a.T @ b.T,
        "8x4 6x8; 1x1 1x1; 17x3 19x17; 2x3 65537x2",
    ),
    Op("batch-matmul", ByBackend(tf.matmul, ops.matmul), np.matmul, BATCHED),
    Op(
        "batch-matmul-broadcast",
        tf.matmul,
        np.matmul,
        "2x3x4x8 1x8x6; 1x1x1x1 1x1x1; 3x1x5x17 2x17x3",
    ),
    Op(
        "einsum",
        ByBackend(partial(tf.einsum, "bij,bjk->bki"), partial(ops.einsum, "bij,bjk->bki")),
        partial(np.einsum, "bij,bjk->bki"),
        BATCHED,
    ),
    Op("band-part", lambda x: tf.linalg.band_part(x, -1, 0), np.tril, ONE),
    Op(
        "inverse",
        lambda x: tf.linalg.inv(_definite(x)),
        lambda x: np.linalg.inv(_definite_reference(x)),
        SQUARE,
        [narrow],
        types=SINGLE,
    ),
    Op(
        "cholesky",
        lambda x: tf.linalg.cholesky(_definite(x)),
        lambda x: np.linalg.cholesky(_definite_reference(x)),
        SQUARE,
        [narrow],
        types=SINGLE,
    ),
    Op(
        "fft",
        lambda x: tf.abs(tf.signal.rfft(x)),
        lambda x: abs(np.fft.rfft(x)),
        "4x64; 1x64",
        gradients=0,
        types=SINGLE,
    ),
    Op("mel-spectrogram", _mel_spectrogram, None, "2x256", gradients=0),
]
