"""Keras's optimizers, and the weights that each should leave."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import numpy as np

from ...backends import backend
from .inputs import Array
from .stateful import Update

RATE, EPSILON = 0.125, 1e-12
"""Releases differ in where they add epsilon, so it is kept too small to matter."""


def _keras(name: str, **settings: Any) -> Callable[..., Any]:
    def start(variables: list[Any]) -> Callable[..., Any]:
        optimizer = getattr(backend().keras.optimizers, name)(learning_rate=RATE, **settings)

        def apply(gradients: list[Any]) -> None:
            optimizer.apply_gradients(list(zip(gradients, variables)))

        return apply

    return start


def sgd(w: Array, gradients: list[Array], momentum: float = 0, nesterov: bool = False) -> Array:
    speed: Array = 0
    for g in gradients:
        speed = momentum * speed - RATE * g
        w = w + (momentum * speed - RATE * g if nesterov else speed)
    return w


def adam(w: Array, gradients: list[Array], decay: float = 0, counts: bool = True) -> Array:
    """Where `counts` is false, every step is corrected for bias as the first one is."""
    m: Array = 0
    v: Array = 0
    for step, g in enumerate(gradients, 1):
        m, v, t = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g, step if counts else 1
        w = w * (1 - RATE * decay) - RATE * m / (1 - 0.9**t) / np.sqrt(v / (1 - 0.999**t))
    return w


def scaled(w: Array, gradients: list[Array], keep: float, take: float, v: Array = 0) -> Array:
    """RMSprop and Adagrad: both divide by the root of a running sum of squares."""
    for g in gradients:
        v = keep * v + take * g * g
        w = w - RATE * g / np.sqrt(v)
    return w


rmsprop = partial(scaled, keep=0.9, take=0.1)

UPDATES = [
    Update("sgd", _keras("SGD"), sgd),
    Update(
        "sgd-nesterov",
        _keras("SGD", momentum=0.9, nesterov=True),
        partial(sgd, momentum=0.9, nesterov=True),
    ),
    Update("adam", _keras("Adam", epsilon=EPSILON), adam),
    Update(
        "adamw",
        _keras("AdamW", weight_decay=0.5, epsilon=EPSILON),
        partial(adam, decay=0.5),
        "3x17",
    ),
    Update("rmsprop", _keras("RMSprop", epsilon=EPSILON), rmsprop),
    Update(
        "adagrad",
        _keras("Adagrad", epsilon=EPSILON),
        partial(scaled, keep=1, take=1, v=0.1),
        "3x17",
    ),
]
