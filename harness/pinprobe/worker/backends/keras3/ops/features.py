"""Probes of what changes from call to call: updates, random draws and whole models."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers, ops, random

from ....reference import kernels as ref
from ....reference import values
from ....reference.graph import Node
from ....tasks.ops.cases import to_array
from ....tasks.ops.inputs import Array, binary, distinct, narrow, normal, unit
from ....tasks.ops.models import MODELS
from ....tasks.ops.shapes import SINGLE
from ....tasks.ops.stateful import Draw, Feature
from ....tasks.ops.updates import UPDATES

EAGER = ("eager",)
_draw = partial(Draw, types=SINGLE, modes=EAGER)
_seeds = random.SeedGenerator(7)


def _loss_of_nan(predictions: Array, labels: Array) -> list[Array]:
    """A finite loss would hide the NaN from TerminateOnNaN. An error, as torch's, hides nothing."""
    predictions[0] = np.nan
    with contextlib.suppress(RuntimeError):
        return [np.isnan(to_array(ops.binary_crossentropy(labels, predictions)))]
    return [np.isnan(predictions)]


def _masks_in_training(x: Array) -> list[Any]:
    """A seed that is compiled into the step gives the same mask every time."""
    dense = layers.Dense(1, use_bias=False, kernel_initializer="ones")
    model = keras.Sequential([keras.Input(x.shape[1:]), layers.Dropout(0.5), dense])
    model.compile(keras.optimizers.SGD(0.0), "mse")
    seen = set()
    for _ in range(3):
        model.reset_metrics()
        seen.add(float(model.train_on_batch(x, x[:, :1])))
    return [len(seen)]


def _convnet(x: Array, y: Array, *weights: Array) -> list[Any]:
    """The loss before and after one step of Keras's own training."""
    parts = [layers.Conv2D(4, 3, activation="relu"), layers.MaxPooling2D(), layers.Flatten()]
    model = keras.Sequential([keras.Input(x.shape[1:]), *parts, layers.Dense(3, "softmax")])
    model.set_weights(weights)
    model.compile(keras.optimizers.SGD(1.0), "categorical_crossentropy")
    loss = model.train_on_batch(x, y)
    return [loss, *(old - new for old, new in zip(weights[:2], model.get_weights()))]


def _convnet_reference(x: Array, y: Array, *weights: Array) -> list[Array]:
    w1, b1, w2, b2 = map(Node, weights)
    pooled = ref.max_pool(ref.relu(ref.conv(Node(x), w1, same=False) + b1), 2, 2, False)
    logits = pooled.reshape(len(x), -1) @ w2 + b2
    loss = (ref.log_softmax(logits) * -y).sum().reshape() * (1 / len(x))
    loss.backward()
    return [loss.value, w1.gradient, b1.gradient]


def _one_hot(source: Any, shape: tuple[int, ...]) -> Array:
    return np.eye(shape[1])[source.random.randint(shape[1], size=shape[0])]


FEATURES = [
    *(replace(update, shapes="3x17", modes=EAGER) for update in UPDATES),
    _draw("uniform", lambda n, t: random.uniform([n], seed=_seeds), values.uniform_cdf),
    _draw("normal", lambda n, t: random.normal([n]), ref.normal_cdf),
    _draw("truncated-normal", lambda n, t: random.truncated_normal([n]), values.truncated_cdf),
    _draw(
        "uniform-integers", lambda n, t: random.randint([n], 0, 5), values.discrete_cdf(*[0.2] * 5)
    ),
    _draw(
        "dropout",
        lambda n, t: random.dropout(ops.ones([n]), 0.75, seed=_seeds),
        values.discrete_cdf(0.75, 0, 0, 0, 0.25),
    ),
    Feature("dropout-in-training", _masks_in_training, lambda x: [3], "8x64", [distinct]),
    Feature(
        "binary-crossentropy-nan",
        _loss_of_nan,
        lambda p, y: [np.arange(4) == 0],
        "4 4",
        [unit, binary],
    ),
    *MODELS,
    Feature(
        "model-train-convnet",
        _convnet,
        _convnet_reference,
        "5x10x10x1 5x3 3x3x1x4 4 64x3 3",
        [distinct, _one_hot, narrow, normal, narrow, narrow],
        "backward",
    ),
]
