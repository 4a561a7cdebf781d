"""Two outputs, from a Sequence that shuffles itself and is longer than the checks' budget."""

import keras
import numpy as np


class Batches(keras.utils.Sequence):
    def __init__(self):
        super().__init__()
        self.x = np.random.default_rng(0).normal(size=(8 * 70, 5)).astype("float32")
        self.order = np.arange(len(self.x))

    def __len__(self):
        return 70

    def __getitem__(self, index):
        x = self.x[self.order[8 * index : 8 * index + 8]]
        return x, {"size": x.sum(1, keepdims=True), "sign": (x[:, :1] > 0).astype("float32")}

    def on_epoch_end(self):
        np.random.shuffle(self.order)


def build_model():
    inputs = keras.Input((5,))
    x = keras.layers.Dense(8, activation="tanh")(inputs)
    size = keras.layers.Dense(1, name="size")(x)
    sign = keras.layers.Dense(1, activation="sigmoid", name="sign")(x)
    model = keras.Model(inputs, {"size": size, "sign": sign})
    losses = {"size": "mse", "sign": "binary_crossentropy"}
    model.compile(keras.optimizers.SGD(0.02, momentum=0.9), losses)
    return model


def make_data():
    return Batches()
