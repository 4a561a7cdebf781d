"""Optimizers: Keras's own, and the fused kernels that its legacy ones call."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

import numpy as np
import tensorflow as tf

from .....tasks.ops.shapes import SINGLE, TWO
from .....tasks.ops.stateful import Update
from .....tasks.ops.updates import EPSILON, RATE, UPDATES, adam, rmsprop, sgd
from ..functions import Op

raw = tf.raw_ops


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
    *UPDATES,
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
