"""A dense model with a ReLU."""

import keras
import numpy as np


def build_model():
    layers = [keras.layers.Dense(16, "relu", name="hidden"), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input((8,)), *layers])
    model.compile("sgd", "mse")
    return model


def make_data():
    x = np.random.default_rng(0).normal(size=(64, 8)).astype("float32")
    return x, x.sum(1, keepdims=True)
