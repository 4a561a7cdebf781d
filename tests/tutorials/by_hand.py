"""Gradient descent on plain variables, and then on an input."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
x = tf.random.normal((200, 3))
y = tf.nn.relu(x[:, :1]) * 3 + 2
first, second = tf.Variable(tf.random.normal((3, 8))), tf.Variable(tf.random.normal((8, 1)))
bias = tf.Variable(0.0)

step = 0
while step < 2000:
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.nn.relu(x @ first) @ second + bias - y) ** 2)
    for variable, gradient in zip(
        [first, second, bias], tape.gradient(loss, [first, second, bias])
    ):
        variable.assign_sub(0.02 * gradient)
    step += 1
print(f"Loss {loss:2.5f}, bias {bias.numpy():1.2f}")

model = keras.Sequential([keras.Input((6,)), layers.Dense(8, activation="relu")])
dream = tf.Variable(np.full((1, 6), 0.5, "float32"))
optimizer = keras.optimizers.Adam(0.02)
for _ in range(30):
    with tf.GradientTape() as tape:
        dullness = -tf.reduce_mean(model(dream))
    optimizer.apply_gradients([(tape.gradient(dullness, dream), dream)])
print(dream.numpy())
