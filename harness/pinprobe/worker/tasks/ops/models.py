"""What Keras does with a model of two dense layers."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...backends import backend
from ...reference import kernels as ref
from .inputs import (
    Array,
    eighths,
    halves,
    narrow,
    normal,
)
from .stateful import Feature

SHAPES = "19x4 19x3 4x8 8 8x3 3"
"""The inputs, the targets, and the two layers' weights."""
FILLS = [halves, normal, halves, eighths, narrow, narrow]
RATE = 0.125


def _model(weights: tuple[Array, ...], optimizer: Any = "sgd") -> Any:
    keras = backend().keras
    inputs = keras.Input((4,))
    hidden = keras.layers.Dense(8, activation="relu")(inputs)
    model = keras.Model(inputs, keras.layers.Dense(3)(hidden))
    model.set_weights(weights)
    model.compile(optimizer, "mse")
    return model


def _outputs(x: Array, y: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
    return ref.relu(x @ w1 + b1) @ w2 + b2


def _loss(x: Array, y: Array, *weights: Array) -> Array:
    return np.mean((_outputs(x, y, *weights) - y) ** 2)


def _gradients(x: Array, y: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> list[Array]:
    hidden = ref.relu(x @ w1 + b1)
    outer = 2 * (hidden @ w2 + b2 - y) / y.size
    inner = (outer @ w2.T) * (hidden > 0)
    return [x.T @ inner, inner.sum(0), hidden.T @ outer, outer.sum(0)]


def _call_and_predict(x: Array, y: Array, *weights: Array) -> list[Array]:
    model = _model(weights)
    return [backend().to_array(model(x)), model.predict(x, batch_size=8, verbose=0)]


def _train_on_batch(x: Array, y: Array, *weights: Array) -> list[Array]:
    model = _model(weights, backend().keras.optimizers.SGD(RATE))
    model.train_on_batch(x, y)
    return [(old - new) / RATE for old, new in zip(weights, model.get_weights())]


def _fit(x: Array, y: Array, *weights: Array) -> list[Array]:
    model = _model(weights, backend().keras.optimizers.Adam(RATE))
    history = model.fit(x, y, batch_size=len(x), verbose=0).history
    return [history["loss"][0], (weights[-1] - model.get_weights()[-1]) / RATE]


MODELS = [
    Feature("model-predict", _call_and_predict, lambda *a: [_outputs(*a)] * 2, SHAPES, FILLS),
    Feature(
        "model-evaluate",
        lambda x, y, *w: [_model(w).evaluate(x, y, verbose=0)],
        lambda *a: [_loss(*a)],
        SHAPES,
        FILLS,
    ),
    Feature("model-train-on-batch", _train_on_batch, _gradients, SHAPES, FILLS, "backward"),
    # Adam's first step is the rate times the gradient's sign.
    Feature(
        "model-fit-adam",
        _fit,
        lambda *a: [_loss(*a), np.sign(_gradients(*a)[-1])],
        SHAPES,
        FILLS,
        "update",
    ),
]
