"""A dense model on JAX. FAULT plants a leak, or a slowdown, in each step of its training."""

import os

import jax
import keras
import numpy as np

FAULT = os.environ.get("FAULT")
kept = []


class Model(keras.Sequential):
    def make_train_function(self, force=False):
        if self.train_function is None or force:
            super().make_train_function(force)
            step = self.train_function

            def faulty(state, data):
                if FAULT == "leak":
                    kept.append(jax.numpy.ones(20_000) * len(kept))
                if FAULT == "retrace":
                    jax.jit(lambda x: x + 1)(np.ones(3))
                return step(state, data)

            self.train_function = faulty


def build_model():
    model = Model([keras.Input((8,)), keras.layers.Dense(16, "relu"), keras.layers.Dense(1)])
    model.compile("adam", "mse")
    return model


def make_data():
    x = np.random.default_rng(0).normal(size=(256, 8)).astype("float32")
    return x, x.sum(1, keepdims=True)
