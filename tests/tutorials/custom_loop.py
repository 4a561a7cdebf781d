"""An eager training loop with metrics."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(2000, 12)).astype("float32")
y = x[:, :3].argmax(1)
train = tf.data.Dataset.from_tensor_slices((x[:1600], y[:1600])).shuffle(1024).batch(64)
test = tf.data.Dataset.from_tensor_slices((x[1600:], y[1600:])).batch(64)


class Network(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden = [layers.Dense(24, activation="relu") for _ in range(2)]
        self.dropout, self.last = layers.Dropout(0.2), layers.Dense(3)

    def call(self, x, training=False):
        for layer in self.hidden:
            x = layer(x)
        return self.last(self.dropout(x, training=training))


model, optimizer = Network(), keras.optimizers.SGD(0.05, momentum=0.9)
entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
losses = []
for epoch in range(10):
    accuracy = keras.metrics.SparseCategoricalAccuracy()
    for step, (inputs, labels) in enumerate(train):
        with tf.GradientTape() as tape:
            loss = entropy(labels, model(inputs, training=True))
        gradients = tape.gradient(loss, model.trainable_weights)
        optimizer.apply_gradients(zip(gradients, model.trainable_weights))
        if step % 10 == 0:
            print(f"Loss at step {step}: {float(loss):.4f}")
    for inputs, labels in test:
        accuracy.update_state(labels, model(inputs))
    losses.append(float(loss))
    print("Validation accuracy:", accuracy.result().numpy())
assert accuracy.result() > 0.8
