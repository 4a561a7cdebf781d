"""A masked bidirectional LSTM that classifies texts: the model that crawled on Metal."""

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
BATCH_SIZE = 64
TOKENS = 1000
TEXTS, TYPICAL_LENGTH, LONGEST = (25_000, 175, 1000) if FULL else (640, 12, 32)
DATA = "generated texts" if TF_DATA else "generated texts, batched in NumPy"
MOST_PROBED_REPLICAS = 8 if FULL else 2  # The graph takes seconds to trace, once for each.


def build_model() -> Any:
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            layers.Embedding(TOKENS, 64, mask_zero=True),
            layers.Bidirectional(layers.LSTM(64)),
            layers.Dense(64, activation="relu"),
            layers.Dense(1),
        ]
    )
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    model.compile("adam", loss, metrics=[keras.metrics.BinaryAccuracy("accuracy", threshold=0)])
    return model


def make_data(batch_size: int = BATCH_SIZE) -> Any:
    """About a third of a text's words come from a few that belong to its class."""
    rng = np.random.RandomState(0)
    labels = rng.randint(2, size=(TEXTS, 1))
    lengths = np.clip(rng.lognormal(np.log(TYPICAL_LENGTH), 0.7, TEXTS), 2, LONGEST).astype("int32")
    words = rng.randint(1, TOKENS, size=(TEXTS, LONGEST), dtype="int32")
    words = np.where(words % 3 == 0, 1 + words % 20 + 20 * labels, words)
    words = (words * (np.arange(LONGEST) < lengths[:, None])).astype("int32")
    if not TF_DATA:
        return Texts(words, lengths, labels.astype("float32"), batch_size)
    texts = tf.data.Dataset.from_tensor_slices((words, lengths, labels.astype("float32")))
    return texts.batch(batch_size).map(tf.autograph.experimental.do_not_convert(_pad_to_longest))


def _pad_to_longest(words: Any, lengths: Any, labels: Any) -> Any:
    return words[:, : tf.reduce_max(lengths)], labels


class Texts(keras.utils.Sequence):  # type: ignore[name-defined]
    """Padded to a multiple of 250 words, since JAX and MLX compile each length anew."""

    def __init__(self, words: Any, lengths: Any, labels: Any, size: int) -> None:
        super().__init__()
        self.parts, self.size = (words, lengths, labels), size

    def __len__(self) -> int:
        return -(-TEXTS // self.size)

    def __getitem__(self, index: int) -> Any:
        words, lengths, labels = (part[index * self.size :][: self.size] for part in self.parts)
        return words[:, : -(-lengths.max() // 250) * 250], labels
