"""Random numbers and dropout."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Callable

import numpy as np
import tensorflow as tf

from .....reference import kernels as ref
from .....tasks.ops.inputs import (
    Array,
)
from ..stateful import Draw
from .shapes import SINGLE


def _uniform(x: Array) -> Array:
    return np.clip(x, 0, 1)


def _truncated(x: Array) -> Array:
    return _uniform((ref.normal_cdf(x) - ref.normal_cdf(-2)) / (1 - 2 * ref.normal_cdf(-2)))


def _discrete(*shares: float) -> Callable[[Array], Array]:
    """The distribution that gives 0, 1, 2 and so on with these shares."""
    return lambda x: sum(share * (x >= value) for value, share in enumerate(shares))


def _shuffle(count: Any, dtype: Any) -> Any:
    return tf.random.shuffle(tf.cast(tf.range(count) % 4, dtype))


# One layer for all calls: a new one would draw a new seed, and hide a mask that never changes.
_dropout = lru_cache(None)(lambda: tf.keras.layers.Dropout(0.5))


def _dropout_layer(count: Any, dtype: Any) -> Any:
    return _dropout()(tf.ones([1, count], dtype), training=True)


PROBES = [
    Draw("uniform", lambda n, t: tf.random.uniform([n], dtype=t), _uniform),
    Draw("uniform-seeded", lambda n, t: tf.random.uniform([n], dtype=t, seed=7), _uniform, SINGLE),
    Draw(
        "uniform-integers",
        lambda n, t: tf.random.uniform([n], 0, 5, "int32"),
        _discrete(*[0.2] * 5),
        SINGLE,
    ),
    Draw("normal", lambda n, t: tf.random.normal([n], dtype=t), ref.normal_cdf),
    Draw("truncated-normal", lambda n, t: tf.random.truncated_normal([n], dtype=t), _truncated),
    Draw(
        "stateless-uniform",
        lambda n, t: tf.random.stateless_uniform([n], [1, 2], dtype=t),
        _uniform,
        repeats=True,
    ),
    Draw(
        "stateless-normal",
        lambda n, t: tf.random.stateless_normal([n], [1, 2], dtype=t),
        ref.normal_cdf,
        repeats=True,
    ),
    Draw(
        "categorical",
        lambda n, t: tf.random.categorical(tf.math.log([[0.2, 0.5, 0.3]]), n),
        _discrete(0.2, 0.5, 0.3),
        SINGLE,
    ),
    Draw("shuffle", _shuffle, _discrete(*[0.25] * 4), SINGLE),
    Draw(
        "dropout", lambda n, t: tf.nn.dropout(tf.ones([n], t), 0.75), _discrete(0.75, 0, 0, 0, 0.25)
    ),
    Draw("dropout-layer", _dropout_layer, _discrete(0.5, 0, 0.5), SINGLE),
]
