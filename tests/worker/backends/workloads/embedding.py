"""An embedding and a GRU with dropout, on padded texts whose words repeat."""

import keras
import numpy as np


def build_model():
    model = keras.Sequential(
        [
            keras.Input((6,), dtype="int32"),
            keras.layers.Embedding(20, 4, mask_zero=True),
            keras.layers.GRU(5, dropout=0.2),
            keras.layers.Dense(1),
        ]
    )
    model.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
    return model


def make_data():
    rng = np.random.default_rng(0)
    words = rng.integers(1, 20, (96, 6)) * (np.arange(6) < rng.integers(2, 7, (96, 1)))
    return words.astype("int32"), (words[:, :1] > 10).astype("float32")
