"""Optimizers: Keras's own, and the fused kernels that its legacy ones call."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import numpy as np

from ..calls import ByBackend, keras, same, tf
from ..cases import Op
from ..inputs import Array
from ..shapes import SINGLE, TWO
from ..stateful import Update

raw = tf.raw_ops
RATE, EPSILON = 0.125, 1e-12
"""Releases differ in where they add epsilon, so it is kept too small to matter."""


def _keras(name: str, **settings: Any) -> ByBackend:
    def start(variables: list[Any]) -> Callable[..., Any]:
        optimizer = getattr(keras.optimizers, name)(learning_rate=RATE, **settings)

        def apply(gradients: list[Any]) -> None:
            optimizer.apply_gradients(list(zip(gradients, variables)))

        return apply

    return same(start)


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


def _kernel(slots: int, call: Callable[..., Any]) -> Callable[..., Any]:
    """`call` takes a gradient, then the handles of the variable and of its slots."""

    def start(variables: list[Any]) -> Callable[..., Any]:
        zeros = [np.zeros(v.shape, "float32") for v in variables]
        state = [[v, *(tf.Variable(z) for _ in range(slots))] for v, z in zip(variables, zeros)]

        def apply(gradients: list[Any]) -> None:
            for gradient, own in zip(gradients, state):
                call(gradient, *(variable.handle for variable in own))

        return apply

    return start


def _apply_adam(g: Any, w: Any, m: Any, v: Any) -> None:
    betas = {"beta1": 0.9, "beta2": 0.999, "beta1_power": 0.9, "beta2_power": 0.999}
    raw.ResourceApplyAdam(var=w, m=m, v=v, lr=RATE, epsilon=EPSILON, grad=g, **betas)


def _scatter_add(g: Any, w: Any) -> None:
    """Every row twice, as repeated words update an embedding."""
    rows = np.tile(np.arange(g.shape[0], dtype="int32"), 2)
    raw.ResourceScatterAdd(resource=w, indices=rows, updates=tf.concat([g, g], 0) * (-RATE / 2))


PROBES = [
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
    Update(
        "apply-gradient-descent",
        _kernel(0, lambda g, w: raw.ResourceApplyGradientDescent(var=w, alpha=RATE, delta=g)),
        sgd,
    ),
    Update(
        "apply-momentum",
        _kernel(
            1,
            lambda g, w, m: raw.ResourceApplyKerasMomentum(
                var=w, accum=m, lr=RATE, grad=g, momentum=0.9
            ),
        ),
        partial(sgd, momentum=0.9),
    ),
    Update("apply-adam", _kernel(2, _apply_adam), partial(adam, counts=False)),
    Update(
        "apply-rmsprop",
        _kernel(
            2,
            lambda g, w, v, m: raw.ResourceApplyRMSProp(
                var=w, ms=v, mom=m, lr=RATE, rho=0.9, momentum=0.0, epsilon=EPSILON, grad=g
            ),
        ),
        rmsprop,
    ),
    Update("apply-sparse", _kernel(0, _scatter_add), sgd),
    Op(
        "clip-by-global-norm",
        lambda a, b: tf.clip_by_global_norm([a, b], 1)[0],
        lambda a, b: [x / max(1, np.sqrt((a * a + b * b).sum())) for x in (a, b)],
        TWO,
        gradients=0,
        types=SINGLE,
    ),
]
