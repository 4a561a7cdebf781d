import os

import numpy as np
import tensorflow as tf

K = tf.keras
FAULT = os.environ.get("FAULT")


@tf.custom_gradient
def flip(x):
    return tf.identity(x), lambda g: -g


class Pass(K.layers.Layer):
    def call(self, x, training=None):
        return flip(x) if FAULT == "grad" or (FAULT == "traingrad" and training) else x


def build_model():
    m = K.Sequential(
        [
            K.Input((8,)),
            K.layers.Dense(16, activation="tanh"),
            Pass(),
            K.layers.Dropout(0.2),
            K.layers.Dense(3),
        ]
    )
    m.compile(
        K.optimizers.Adam({"x10": 1e-2, "frozen": 0.0}.get(FAULT, 1e-3)),
        K.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    return m


def make_data():
    r = np.random.RandomState(0)
    x = r.randn(256, 8).astype("float32")
    return x, x[:, :3].argmax(1)
