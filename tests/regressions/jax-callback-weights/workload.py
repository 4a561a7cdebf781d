"""Train a regression while a callback shrinks the weights after every batch."""

import keras
import numpy as np


class Shrink(keras.callbacks.Callback):
    def on_train_batch_end(self, batch, logs=None):
        for weight in self.model.trainable_weights:
            weight.assign(weight * 0.9)


keras.utils.set_random_seed(3)
rng = np.random.default_rng(3)
x = rng.normal(size=(256, 6)).astype("float32")
y = x @ rng.normal(size=(6, 1)).astype("float32")

model = keras.Sequential([keras.Input((6,)), keras.layers.Dense(1, kernel_initializer="zeros")])
model.compile(keras.optimizers.SGD(0.05), "mse")
history = model.fit(x, y, epochs=3, shuffle=False, callbacks=[Shrink()], verbose=0)
print("loss", history.history["loss"][-1])
