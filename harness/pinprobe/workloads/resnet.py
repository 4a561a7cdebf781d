"""A residual network behind a cached JPEG pipeline: the job that a new release slowed down."""

import functools
import os
from typing import Any

import numpy as np
import tensorflow as tf

FULL = os.environ.get("PINPROBE_PROFILE") == "full"
SHRUNKEN = not FULL
BATCH_SIZE, PIXELS, IMAGES, CLASSES = (64, 224, 2048, 1000) if FULL else (16, 24, 192, 4)
DATA = "generated JPEG images"


def build_model() -> Any:
    precision = tf.keras.mixed_precision
    set_policy = getattr(precision, "set_global_policy", None) or precision.experimental.set_policy
    with tf.distribute.MirroredStrategy().scope():
        set_policy("mixed_float16" if FULL else "float32")
        model = tf.keras.applications.ResNet50(weights=None) if FULL else _small()
        optimizer = tf.keras.optimizers.SGD(0.02, momentum=0.9)
        model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
        set_policy("float32")
    return model


def _small() -> Any:
    layers = tf.keras.layers

    def normalized(x: Any, strides: int) -> Any:
        x = layers.Conv2D(16, 3, strides, "same", use_bias=False)(x)
        return layers.BatchNormalization(momentum=0.8)(x)

    images = tf.keras.Input((PIXELS, PIXELS, 3))
    x = layers.ReLU()(normalized(images, 2))
    x = layers.ReLU()(layers.Add()([x, normalized(x, 1)]))
    x = layers.GlobalAveragePooling2D()(x)
    return tf.keras.Model(images, layers.Dense(CLASSES, activation="softmax")(x))


def make_data(batch_size: int = BATCH_SIZE) -> Any:
    automatic = tf.data.experimental.AUTOTUNE
    files = tf.data.Dataset.from_tensor_slices(_jpegs()).cache()
    return files.map(_decode, automatic).batch(batch_size).prefetch(automatic)


@functools.lru_cache(maxsize=1)
def _jpegs() -> Any:
    """Each class is a colour, under coarse noise."""
    rng = np.random.RandomState(0)
    colours = rng.uniform(0, 160, size=(10, 3))
    labels = rng.randint(min(CLASSES, 10), size=IMAGES)
    block = PIXELS // 6
    noise = rng.uniform(0, 95, size=(IMAGES, 8, 8, 3))
    images = (colours[labels][:, None, None] + noise).astype("uint8")
    return [tf.io.encode_jpeg(i.repeat(block, 0).repeat(block, 1)).numpy() for i in images], labels


@tf.autograph.experimental.do_not_convert
def _decode(jpeg: Any, label: Any) -> Any:
    margin, side = PIXELS // 12, PIXELS * 7 // 6
    image = tf.io.decode_and_crop_jpeg(jpeg, [margin, margin, side, side], channels=3)
    return tf.image.resize(image, (PIXELS, PIXELS), "bicubic") / 255, label
