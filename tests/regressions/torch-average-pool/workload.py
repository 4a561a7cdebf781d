"""A small image classifier that pools with "same" padding, as Inception's blocks do."""

import keras
import numpy as np


def build_model():
    model = keras.Sequential(
        [
            keras.Input((8, 8, 1)),
            keras.layers.Conv2D(4, 3, activation="tanh"),
            keras.layers.AveragePooling2D(3, strides=2, padding="same"),
            keras.layers.Flatten(),
            keras.layers.Dense(3),
        ]
    )
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def make_data():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=128)
    images = rng.normal(size=(128, 8, 8, 1)) + labels[:, None, None, None]
    return images.astype("float32"), labels
