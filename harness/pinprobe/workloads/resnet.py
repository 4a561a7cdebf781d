"""A residual network behind a cached JPEG pipeline: the job that a new release slowed down."""

import contextlib
import functools
import os
from typing import Any

import numpy as np

if os.environ.get("KERAS_BACKEND", "tensorflow") == "tensorflow":
    import tensorflow as tf

    keras = tf.keras
else:
    import keras  # type: ignore[no-redef]

FULL = os.environ.get("PINPROBE_PROFILE") == "full"
TF_DATA = os.environ.get("PINPROBE_DATA") != "numpy"
SHRUNKEN = not FULL
BATCH_SIZE, PIXELS, IMAGES, CLASSES = (64, 224, 2048, 1000) if FULL else (16, 24, 192, 4)
DATA = "generated JPEG images" if TF_DATA else "generated images, without the JPEG pipeline"


def build_model() -> Any:
    precision = keras.mixed_precision
    set_policy = getattr(precision, "set_global_policy", None) or precision.experimental.set_policy
    with tf.distribute.MirroredStrategy().scope() if TF_DATA else contextlib.nullcontext():
        set_policy("mixed_float16" if FULL else "float32")
        model = keras.applications.ResNet50(weights=None) if FULL else _small()
        optimizer = keras.optimizers.SGD(0.02, momentum=0.9)
        model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
        set_policy("float32")
    return model


def _small() -> Any:
    layers = keras.layers

    def normalized(x: Any, strides: int) -> Any:
        x = layers.Conv2D(16, 3, strides, "same", use_bias=False)(x)
        return layers.BatchNormalization(momentum=0.8)(x)

    images = keras.Input((PIXELS, PIXELS, 3))
    x = layers.ReLU()(normalized(images, 2))
    x = layers.ReLU()(layers.Add()([x, normalized(x, 1)]))
    x = layers.GlobalAveragePooling2D()(x)
    return keras.Model(images, layers.Dense(CLASSES, activation="softmax")(x))


def make_data(batch_size: int = BATCH_SIZE) -> Any:
    if not TF_DATA:
        images, labels = _images(min(IMAGES, 512))
        return np.stack([i[:PIXELS, :PIXELS] for i in images]) / np.float32(255), labels
    automatic = tf.data.experimental.AUTOTUNE
    files = tf.data.Dataset.from_tensor_slices(_jpegs()).cache()
    decode = tf.autograph.experimental.do_not_convert(_decode)
    return files.map(decode, automatic).batch(batch_size).prefetch(automatic)


@functools.lru_cache(maxsize=1)
def _jpegs() -> Any:
    images, labels = _images(IMAGES)
    return [tf.io.encode_jpeg(image).numpy() for image in images], labels


def _images(count: int) -> Any:
    """Each class is a colour, under coarse noise."""
    rng = np.random.RandomState(0)
    colours = rng.uniform(0, 160, size=(10, 3))
    labels = rng.randint(min(CLASSES, 10), size=count)
    block = PIXELS // 6
    noise = rng.uniform(0, 95, size=(count, 8, 8, 3))
    images = (colours[labels][:, None, None] + noise).astype("uint8")
    return (image.repeat(block, 0).repeat(block, 1) for image in images), labels


def _decode(jpeg: Any, label: Any) -> Any:
    margin, side = PIXELS // 12, PIXELS * 7 // 6
    image = tf.io.decode_and_crop_jpeg(jpeg, [margin, margin, side, side], channels=3)
    return tf.image.resize(image, (PIXELS, PIXELS), "bicubic") / 255, label
