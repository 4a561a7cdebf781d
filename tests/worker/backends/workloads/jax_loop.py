"""A compiled loop in JAX's own style. RATE scales its learning rate."""

import os

import jax
import keras
import numpy as np

x = np.random.default_rng(0).normal(size=(256, 4)).astype("float32")
y = x.sum(1, keepdims=True)
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(8, "tanh"), keras.layers.Dense(1)])
optimizer = keras.optimizers.SGD(0.05 * float(os.environ.get("RATE", 1)))
optimizer.build(model.trainable_variables)


def loss_of(weights, x, y):
    return ((model.stateless_call(weights, [], x)[0] - y) ** 2).mean()


@jax.jit
def step(weights, slots, x, y):
    loss, gradients = jax.value_and_grad(loss_of)(weights, x, y)
    return (loss, *optimizer.stateless_apply(slots, gradients, weights))


weights, slots = ([v.value for v in each] for each in (model.weights, optimizer.variables))
for _ in range(1000):
    for start in range(0, 256, 32):
        loss, weights, slots = step(weights, slots, x[start : start + 32], y[start : start + 32])
print(float(loss))
