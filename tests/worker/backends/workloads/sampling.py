"""A variational autoencoder of augmented images: its layers draw from several samplers."""

import keras
import numpy as np
from keras import layers, ops


class Sampling(layers.Layer):
    def __init__(self):
        super().__init__()
        self.seeds = keras.random.SeedGenerator(1)

    def call(self, mean, log_variance):
        self.add_loss(0.01 * ops.mean(ops.square(mean) + ops.exp(log_variance) - log_variance))
        noise = keras.random.normal(ops.shape(mean), seed=self.seeds)
        return mean + ops.exp(log_variance / 2) * noise


def build_model():
    images = keras.Input((8, 8, 1))
    x = layers.GaussianNoise(0.1)(layers.RandomFlip()(images))
    x = layers.SpatialDropout2D(0.2)(layers.Conv2D(4, 3, 2, "same", activation="elu")(x))
    x = layers.Flatten()(x)
    code = Sampling()(layers.Dense(3)(x), layers.Dense(3)(x))
    model = keras.Model(images, layers.Reshape((8, 8, 1))(layers.Dense(64)(code)))
    model.compile(keras.optimizers.RMSprop(), "mse")
    return model


def make_data():
    images = np.random.default_rng(0).random((96, 8, 8, 1), "float32")
    return images, images
