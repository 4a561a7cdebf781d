"""A variational autoencoder with its own train_step."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
labels = rng.integers(0, 4, 2000)
images = (rng.random((2000, 16, 16, 1)) * 0.6 + 0.1 * labels[:, None, None, None]).astype("float32")


class Sampling(layers.Layer):
    def call(self, inputs):
        mean, log_variance = inputs
        return mean + tf.exp(0.5 * log_variance) * tf.random.normal(tf.shape(mean))


class Autoencoder(keras.Model):
    def __init__(self):
        super().__init__()
        given = keras.Input((16, 16, 1))
        hidden = layers.Dense(32, activation="relu")(layers.Flatten()(given))
        mean, log_variance = layers.Dense(2)(hidden), layers.Dense(2)(hidden)
        self.encoder = keras.Model(given, [mean, log_variance, Sampling()([mean, log_variance])])
        self.decoder = keras.Sequential(
            [
                keras.Input((2,)),
                layers.Dense(32, activation="relu"),
                layers.Dense(256, activation="sigmoid"),
                layers.Reshape((16, 16, 1)),
            ]
        )
        self.tracker = keras.metrics.Mean(name="loss")

    @property
    def metrics(self):
        return [self.tracker]

    def train_step(self, data):
        with tf.GradientTape() as tape:
            mean, log_variance, code = self.encoder(data)
            error = tf.reduce_sum(
                keras.losses.binary_crossentropy(data, self.decoder(code)), (1, 2)
            )
            spread = -0.5 * tf.reduce_sum(1 + log_variance - mean**2 - tf.exp(log_variance), 1)
            loss = tf.reduce_mean(error + spread)
        weights = self.trainable_weights
        self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
        self.tracker.update_state(loss)
        return {"loss": self.tracker.result()}


model = Autoencoder()
model.compile(optimizer=keras.optimizers.Adam())
model.fit(images, epochs=30, batch_size=128)
means, _, _ = model.encoder.predict(images[:200])
for position in np.linspace(-1, 1, 5):
    print(model.decoder.predict(np.array([[position, 0.0]]), verbose=0).mean())
