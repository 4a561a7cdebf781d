"""A workload on which the Metal-like builds beat the CPU: one kernel replaces a long loop."""

import numpy as np
import tensorflow as tf

BATCH_SIZE = 4
STEPS = 1000


def build_model():
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [tf.keras.Input((STEPS, 2)), layers.LSTM(8), layers.Dense(8, "relu"), layers.Dense(1)]
    )
    model.compile("sgd", "mse")
    return model


def make_data():
    x = np.random.RandomState(0).normal(size=(64, STEPS, 2)).astype("float32")
    return x, x[:, -3:, :1].mean(1)
