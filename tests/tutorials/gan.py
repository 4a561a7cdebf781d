"""A GAN with two tapes in one compiled step."""

import time

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
labels = rng.integers(0, 4, 2000)
images = (rng.random((2000, 16, 16, 1)) * 0.6 + 0.1 * labels[:, None, None, None]).astype("float32")
data = tf.data.Dataset.from_tensor_slices(images).shuffle(2000).batch(64)

generator = keras.Sequential(
    [
        keras.Input((8,)),
        layers.Dense(8 * 8 * 4, activation="relu"),
        layers.BatchNormalization(),
        layers.Reshape((8, 8, 4)),
        layers.Conv2DTranspose(1, 3, strides=2, padding="same", activation="sigmoid"),
    ]
)
critic = keras.Sequential(
    [
        keras.Input((16, 16, 1)),
        layers.Conv2D(4, 3, strides=2),
        layers.LeakyReLU(0.2),
        layers.Dropout(0.3),
        layers.Flatten(),
        layers.Dense(1),
    ]
)
entropy = keras.losses.BinaryCrossentropy(from_logits=True)
for_generator, for_critic = keras.optimizers.Adam(1e-3), keras.optimizers.Adam(1e-3)
checkpoint = tf.train.Checkpoint(generator=generator, critic=critic)


@tf.function
def train_step(real):
    noise = tf.random.normal([64, 8])
    with tf.GradientTape() as one, tf.GradientTape() as other:
        fake = critic(generator(noise, training=True), training=True)
        true = critic(real, training=True)
        fooling = entropy(tf.ones_like(fake), fake)
        telling = entropy(tf.ones_like(true), true) + entropy(tf.zeros_like(fake), fake)
    for optimizer, tape, loss, model in (
        (for_generator, one, fooling, generator),
        (for_critic, other, telling, critic),
    ):
        weights = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))


seed = tf.random.normal([4, 8])
for epoch in range(50):
    start = time.time()
    for batch in data:
        train_step(batch)
    if (epoch + 1) % 15 == 0:
        checkpoint.save("checkpoints/gan")
    print(f"Time for epoch {epoch + 1} is {time.time() - start}")
checkpoint.restore(tf.train.latest_checkpoint("checkpoints"))
print(generator(seed, training=False).numpy().mean())
