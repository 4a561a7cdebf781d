import os

import numpy as np
import tensorflow as tf

K = tf.keras
FAULT = os.environ.get("FAULT")


def build_model():
    m = K.Sequential(
        [
            K.Input((6,), dtype="int32"),
            K.layers.Embedding(20, 8),
            K.layers.Flatten(),
            K.layers.Dense(3),
        ]
    )
    lr = {"x5": 5e-3, "ascent": -1e-3}.get(
        FAULT, 1e-3
    )  # every update 5x, or with its sign reversed
    m.compile(K.optimizers.RMSprop(lr), K.losses.SparseCategoricalCrossentropy(from_logits=True))
    return m


def make_data():
    r = np.random.RandomState(0)
    x = r.randint(20, size=(256, 6)).astype("int32")
    return x, x[:, 0] % 3
