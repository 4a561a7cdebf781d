"""Train a new head on a frozen base, then all of it at a low rate."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
labels = rng.integers(0, 4, 1500)
images = (rng.random((1500, 16, 16, 3)) * 0.6 + 0.1 * labels[:, None, None, None]).astype("float32")
data = tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(500).batch(32)

base = keras.Sequential(
    [
        keras.Input((16, 16, 3)),
        layers.Conv2D(8, 3, use_bias=False),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.SeparableConv2D(16, 3, activation="relu"),
    ]
)
base.trainable = False
inputs = keras.Input((16, 16, 3))
features = layers.GlobalAveragePooling2D()(base(inputs, training=False))
model = keras.Model(inputs, layers.Dense(4)(layers.Dense(16, activation="relu")(features)))
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(keras.optimizers.Adam(), loss, metrics=["accuracy"])
first = model.fit(data, epochs=5)

base.trainable = True
model.compile(keras.optimizers.RMSprop(1e-4), loss, metrics=["accuracy"])
second = model.fit(data, epochs=10, initial_epoch=len(first.epoch))
print(first.history["accuracy"] + second.history["accuracy"])
