"""Batches from a Sequence that shuffles and adds noise, and a callback that predicts."""

import numpy as np
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
labels = rng.integers(0, 4, 1000)
images = (rng.random((1000, 16, 16, 1)) * 0.6 + 0.1 * labels[:, None, None, None]).astype("float32")


class Batches(keras.utils.Sequence):
    def __init__(self, rows):
        super().__init__()
        self.rows = np.array(rows)

    def __len__(self):
        return len(self.rows) // 20

    def __getitem__(self, index):
        rows = self.rows[20 * index : 20 * index + 20]
        return images[rows] + np.random.normal(0, 0.05, (20, 16, 16, 1)), labels[rows]

    def on_epoch_end(self):
        np.random.shuffle(self.rows)


class Report(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        right = self.model.predict(images[:50], verbose=0).argmax(1) == labels[:50]
        print(f"Epoch {epoch}: {right.sum()} right, loss {logs['loss']:.3f}")


model = keras.Sequential(
    [
        keras.Input((16, 16, 1)),
        layers.Flatten(),
        layers.Dense(24, activation="relu"),
        layers.Dense(4, activation="softmax"),
    ]
)
model.compile("adamax", "sparse_categorical_crossentropy")
model.fit(
    Batches(range(800)), validation_data=Batches(range(800, 1000)), epochs=12, callbacks=[Report()]
)
