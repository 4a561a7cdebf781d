"""Weights that change, and whole Keras models."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import numpy as np

from ....reference import kernels as ref
from ....reference.graph import Node
from ..calls import ByBackend, keras, same, tf
from ..cases import to_array
from ..inputs import Array, distinct, eighths, halves, narrow, normal
from ..stateful import Feature

SHAPES = "19x4 19x3 4x8 8 8x3 3"
"""The inputs, the targets, and the two layers' weights."""
FILLS = [halves, normal, halves, eighths, narrow, narrow]
RATE = 0.125


def _model(weights: tuple[Array, ...], optimizer: Any = "sgd") -> Any:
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
    return [to_array(model(x)), model.predict(x, batch_size=8, verbose=0)]


def _train_on_batch(x: Array, y: Array, *weights: Array) -> list[Array]:
    model = _model(weights, keras.optimizers.SGD(RATE))
    model.train_on_batch(x, y)
    return [(old - new) / RATE for old, new in zip(weights, model.get_weights())]


def _fit(x: Array, y: Array, *weights: Array) -> list[Array]:
    model = _model(weights, keras.optimizers.Adam(RATE))
    history = model.fit(x, y, batch_size=len(x), verbose=0).history
    return [history["loss"][0], (weights[-1] - model.get_weights()[-1]) / RATE]


def _convnet(x: Array, y: Array, *weights: Array) -> list[Any]:
    """The loss before and after one step of Keras's own training."""
    parts = [
        keras.layers.Conv2D(4, 3, activation="relu"),
        keras.layers.MaxPooling2D(),
        keras.layers.Flatten(),
    ]
    model = keras.Sequential([keras.Input(x.shape[1:]), *parts, keras.layers.Dense(3, "softmax")])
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


def _after_update(kernel: Callable[..., Any], x: Array, old: Array, new: Array) -> list[Array]:
    """A back end that keeps weights in a layout of its own must notice that they changed."""
    weights = tf.Variable(old)
    graph = tf.function(lambda x: kernel(x, weights), autograph=False)
    before = graph(x).numpy()
    weights.assign_add(new - old)
    return [before, graph(x).numpy()]


PROBES = [
    Feature(
        "matmul-new-weights",
        partial(_after_update, tf.matmul),
        lambda x, *ws: [x @ w for w in ws],
        "4x8 8x6 8x6",
    ),
    Feature(
        "conv-new-weights",
        partial(_after_update, lambda x, w: tf.nn.conv2d(x, w, 1, "SAME")),
        lambda x, *ws: [ref.conv(x, w) for w in ws],
        "2x6x6x3 3x3x3x4 3x3x3x4",
    ),
    Feature("model-predict", same(_call_and_predict), lambda *a: [_outputs(*a)] * 2, SHAPES, FILLS),
    Feature(
        "model-evaluate",
        same(lambda x, y, *w: [_model(w).evaluate(x, y, verbose=0)]),
        lambda *a: [_loss(*a)],
        SHAPES,
        FILLS,
    ),
    Feature("model-train-on-batch", same(_train_on_batch), _gradients, SHAPES, FILLS, "backward"),
    # Adam's first step is the rate times the gradient's sign.
    Feature(
        "model-fit-adam",
        same(_fit),
        lambda *a: [_loss(*a), np.sign(_gradients(*a)[-1])],
        SHAPES,
        FILLS,
        "update",
    ),
    Feature(
        "model-train-convnet",
        ByBackend(None, _convnet),
        _convnet_reference,
        "5x10x10x1 5x3 3x3x1x4 4 64x3 3",
        [distinct, _one_hot, narrow, normal, narrow, narrow],
        "backward",
    ),
]
