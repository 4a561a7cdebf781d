import os

import numpy as np
import tensorflow as tf
from tensorflow import keras

x = np.random.default_rng(0).normal(size=(64, 8)).astype("float32")
y = x[:, :1] - x[:, 1:2]
model = keras.Sequential(
    [keras.Input((8,)), keras.layers.Dense(12, activation="tanh"), keras.layers.Dense(1)]
)
optimizer = keras.optimizers.Adam(1.3e-2 if os.environ.get("FAULT") else 1e-2)


def make_step():
    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x) - y))
        optimizer.apply_gradients(
            zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        )
        return float(loss)

    return step
