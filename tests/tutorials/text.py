"""Sentiment from raw strings."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
good, bad = ["fine", "Great", "loved", "best"], ["dull", "Awful", "hated", "worst"]
plain = ["the", "film", "was", "a", "plot", "and", "very", "it!"]
labels = rng.integers(0, 2, 1200)
texts = [" ".join(rng.choice((good if label else bad) + plain, 9)) for label in labels]
data = tf.data.Dataset.from_tensor_slices((texts, labels)).batch(32)

vectorize = layers.TextVectorization(max_tokens=30, output_sequence_length=10)
vectorize.adapt(data.map(lambda text, label: text))
print("Words:", len(vectorize.get_vocabulary()), vectorize(["the best film"]))
ready = data.map(lambda text, label: (vectorize(text), label)).cache().prefetch(tf.data.AUTOTUNE)

model = keras.Sequential(
    [
        layers.Embedding(30, 8),
        layers.GlobalAveragePooling1D(),
        layers.Dense(16, activation="relu"),
        layers.Dropout(0.2),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
model.fit(ready.skip(8), validation_data=ready.take(8), epochs=10)
print(model.predict(vectorize(["loved it", "the worst plot"])))
