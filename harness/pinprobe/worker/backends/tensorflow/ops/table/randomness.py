"""Random numbers and dropout."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

import tensorflow as tf

from .....reference import kernels as ref
from .....reference import values
from .....tasks.ops import stateful
from .....tasks.ops.recorder import ProbeRecorder
from .....tasks.ops.shapes import SINGLE
from .. import usable


class Draw(stateful.Draw):
    def run(self, recorder: ProbeRecorder) -> None:
        stateful.Draw.run(replace(self, types=usable(recorder, self.types)), recorder)

    def counted(self, count: int) -> Any:
        return tf.constant(count)  # so that one graph serves every count


def _shuffle(count: Any, dtype: Any) -> Any:
    return tf.random.shuffle(tf.cast(tf.range(count) % 4, dtype))


# One layer for all calls: a new one would draw a new seed, and hide a mask that never changes.
_dropout = lru_cache(None)(lambda: tf.keras.layers.Dropout(0.5))


def _dropout_layer(count: Any, dtype: Any) -> Any:
    return _dropout()(tf.ones([1, count], dtype), training=True)


PROBES = [
    Draw("uniform", lambda n, t: tf.random.uniform([n], dtype=t), values.uniform_cdf),
    Draw(
        "uniform-seeded",
        lambda n, t: tf.random.uniform([n], dtype=t, seed=7),
        values.uniform_cdf,
        SINGLE,
    ),
    Draw(
        "uniform-integers",
        lambda n, t: tf.random.uniform([n], 0, 5, "int32"),
        values.discrete_cdf(*[0.2] * 5),
        SINGLE,
    ),
    Draw("normal", lambda n, t: tf.random.normal([n], dtype=t), ref.normal_cdf),
    Draw(
        "truncated-normal",
        lambda n, t: tf.random.truncated_normal([n], dtype=t),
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
        lambda n, t: tf.nn.dropout(tf.ones([n], t), 0.75),
        values.discrete_cdf(0.75, 0, 0, 0, 0.25),
    ),
    Draw("dropout-layer", _dropout_layer, values.discrete_cdf(0.5, 0, 0.5), SINGLE),
]
