"""Random numbers and dropout."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ....reference import kernels as ref
from ....reference import values
from ..calls import ByBackend, keras, ops, tf
from ..inputs import Array, distinct
from ..shapes import SINGLE
from ..stateful import Draw, Feature


def _shuffle(count: Any, dtype: Any) -> Any:
    return tf.random.shuffle(tf.cast(tf.range(count) % 4, dtype))


# One layer for all calls: a new one would draw a new seed, and hide a mask that never changes.
_dropout = lru_cache(None)(lambda: keras.layers.Dropout(0.5))
_seeds = lru_cache(None)(lambda: keras.random.SeedGenerator(7))


def _dropout_layer(count: Any, dtype: Any) -> Any:
    return _dropout()(tf.ones([1, count], dtype), training=True)


def _masks_in_training(x: Array) -> list[Any]:
    """A seed that is compiled into the step gives the same mask every time."""
    dense = keras.layers.Dense(1, use_bias=False, kernel_initializer="ones")
    model = keras.Sequential([keras.Input(x.shape[1:]), keras.layers.Dropout(0.5), dense])
    model.compile(keras.optimizers.SGD(0.0), "mse")
    seen = set()
    for _ in range(3):
        model.reset_metrics()
        seen.add(float(model.train_on_batch(x, x[:, :1])))
    return [len(seen)]


PROBES = [
    Draw(
        "uniform",
        ByBackend(
            lambda n, t: tf.random.uniform([n], dtype=t),
            lambda n, t: keras.random.uniform([n], seed=_seeds()),
        ),
        values.uniform_cdf,
    ),
    Draw(
        "uniform-seeded",
        lambda n, t: tf.random.uniform([n], dtype=t, seed=7),
        values.uniform_cdf,
        SINGLE,
    ),
    Draw(
        "uniform-integers",
        ByBackend(
            lambda n, t: tf.random.uniform([n], 0, 5, "int32"),
            lambda n, t: keras.random.randint([n], 0, 5),
        ),
        values.discrete_cdf(*[0.2] * 5),
        SINGLE,
    ),
    Draw(
        "normal",
        ByBackend(
            lambda n, t: tf.random.normal([n], dtype=t), lambda n, t: keras.random.normal([n])
        ),
        ref.normal_cdf,
    ),
    Draw(
        "truncated-normal",
        ByBackend(
            lambda n, t: tf.random.truncated_normal([n], dtype=t),
            lambda n, t: keras.random.truncated_normal([n]),
        ),
        values.truncated_cdf,
    ),
    Draw(
        "stateless-uniform",
        lambda n, t: tf.random.stateless_uniform([n], [1, 2], dtype=t),
        values.uniform_cdf,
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
        values.discrete_cdf(0.2, 0.5, 0.3),
        SINGLE,
    ),
    Draw("shuffle", _shuffle, values.discrete_cdf(*[0.25] * 4), SINGLE),
    Draw(
        "dropout",
        ByBackend(
            lambda n, t: tf.nn.dropout(tf.ones([n], t), 0.75),
            lambda n, t: keras.random.dropout(ops.ones([n]), 0.75, seed=_seeds()),
        ),
        values.discrete_cdf(0.75, 0, 0, 0, 0.25),
    ),
    Draw("dropout-layer", _dropout_layer, values.discrete_cdf(0.5, 0, 0.5), SINGLE),
    Feature(
        "dropout-in-training",
        ByBackend(None, _masks_in_training),
        lambda x: [3],
        "8x64",
        [distinct],
    ),
]
