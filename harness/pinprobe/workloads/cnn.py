"""A three-block CNN for 32x32 colour images: the model that diverged on Metal."""

import fcntl
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

if os.environ.get("KERAS_BACKEND", "tensorflow") == "tensorflow":
    import tensorflow as tf

    keras = tf.keras
else:
    import keras  # type: ignore[no-redef]

FULL = os.environ.get("PINPROBE_PROFILE") == "full"
BATCH_SIZE = 128
DATA = "generated images"


def build_model() -> Any:
    layers = keras.layers
    model = keras.Sequential([keras.Input((32, 32, 3))])
    for filters in (32, 64, 128):
        model.add(layers.Conv2D(filters, 3, padding="same", activation="relu"))
        model.add(layers.MaxPooling2D())
    model.add(layers.Flatten())
    model.add(layers.Dense(64, activation="relu"))
    model.add(layers.Dense(10))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile("adam", loss, metrics=["accuracy"])
    return model


@functools.lru_cache(maxsize=1)
def make_data() -> Any:
    global DATA
    if not FULL:
        return generate(640)
    try:
        images, labels = _cifar10()
    except Exception:  # Keras reports a failed download as a plain Exception.
        DATA = "generated images, since CIFAR-10 could not be downloaded"
        return generate(50_000)
    DATA = "CIFAR-10"
    return images.astype("float32") / 255, labels.reshape(-1).astype("int64")


def generate(count: int) -> Any:
    """Each class is a coarse pattern, seen through noise and with some of another mixed in."""
    rng = np.random.RandomState(0)
    patterns = rng.uniform(size=(10, 4, 4, 3)).repeat(8, 1).repeat(8, 2).astype("float32")
    labels, others = rng.randint(10, size=(2, count))
    images = rng.randint(256, size=(count, 32, 32, 3), dtype="uint8") * np.float32(0.4 / 255)
    images += 0.4 * patterns[labels]
    images += 0.2 * patterns[others]
    return images, labels


def _cifar10() -> Any:
    # One probe at a time, since they all download into Keras's one cache.
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return keras.datasets.cifar10.load_data()[0]
