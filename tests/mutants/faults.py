"""Faults to plant in an ordinary model. The variable FAULT names one; without it, none is planted.

Every model ends in `head` and is compiled by `compiled`, which is where the common faults go.
"""

import os

import numpy as np
import tensorflow as tf
from tensorflow import keras

FAULT = os.environ.get("FAULT")
layers = keras.layers


def value(fault, wrong, right):
    return wrong if fault == FAULT else right


@tf.custom_gradient
def one_unit_reversed(x):
    return tf.identity(x), lambda g: tf.concat([-g[:, :1], g[:, 1:]], 1)


class Kernel(layers.Layer):
    """Stands for a kernel that should change nothing."""

    def call(self, x, training=None):
        if FAULT == "gradient":
            return one_unit_reversed(x)
        if FAULT == "training-only" and training:
            return x * 1.1
        if FAULT == "inference-only" and not training:
            return x * 1.1
        if FAULT == "odd-batch":
            return x * tf.cast(1 + tf.shape(x)[0] % 2, x.dtype)
        return x


class Affine(layers.Layer):
    def build(self, shape):
        self.kernel = self.add_weight(name="kernel", shape=(shape[-1], 16), initializer="he_normal")
        self.bias = self.add_weight(
            name="bias", shape=(16,), initializer=keras.initializers.RandomNormal(stddev=0.3)
        )

    def call(self, x):
        return tf.matmul(x, self.kernel) + self.bias * value("bias", 0.0, 1.0)


def head(x, classes=3, name=None):
    x = layers.Activation(value("activation", "linear", "relu"))(Affine()(x))
    x = layers.Dense(
        12,
        activation="tanh",
        trainable=FAULT != "frozen-layer",
        kernel_regularizer=value("regularizer", keras.regularizers.L2(0.01), None),
    )(Kernel()(x))
    return layers.Dense(classes, name=name, dtype="float32")(x)


def optimizer(kind="Adam", rate=3e-3):
    options = {"learning_rate": rate * value("learning-rate", 1.02, 1)}
    decay = {"SGD": "momentum", "RMSprop": "rho"}.get(kind, "beta_1")
    options[decay] = value("momentum", 0.8, 0.9)
    return getattr(keras.optimizers, kind)(**options, clipvalue=value("clipping", 0.01, None))


def loss():
    smoothing = value("loss", 0.2, 0.0)
    return keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing)


def compiled(model, kind="Adam", rate=3e-3):
    model.compile(optimizer(kind, rate), loss(), metrics=["accuracy"])
    return model


def labels(scores):
    return np.eye(3, dtype="float32")[np.roll(scores[:, :3].argmax(1), value("labels", 1, 0))]


def table():
    x = np.random.RandomState(0).randn(200, 10).astype("float32")
    return x, labels(x)


def images():
    x = np.random.RandomState(0).rand(200, 12, 12, 3).astype("float32")
    return x, labels(x.mean((1, 2)))


def words():
    """Padded with zeros at the end."""
    rng = np.random.RandomState(0)
    x = rng.randint(1, 40, (200, 8)) * (np.arange(8) < rng.randint(4, 9, (200, 1)))
    return x.astype("int32"), labels(x)
