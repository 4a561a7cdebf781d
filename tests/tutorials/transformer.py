"""A transformer block that classifies token sequences, with a warm-up."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
tokens = rng.integers(1, 200, (2000, 20))
labels = (tokens[:, :5].mean(1) > 100).astype("int32")


class Block(layers.Layer):
    def __init__(self, width):
        super().__init__()
        self.words, self.places = layers.Embedding(200, width), layers.Embedding(20, width)
        self.attention = layers.MultiHeadAttention(2, width // 2, dropout=0.1)
        self.dense = keras.Sequential([layers.Dense(32, activation="relu"), layers.Dense(width)])
        self.norms = [layers.LayerNormalization(epsilon=1e-6) for _ in range(2)]
        self.dropout = layers.Dropout(0.1)

    def call(self, x):
        x = self.words(x) + self.places(tf.range(20))
        x = self.norms[0](x + self.dropout(self.attention(x, x)))
        return self.norms[1](x + self.dense(x))


inputs = keras.Input((20,), dtype="int32")
pooled = layers.GlobalAveragePooling1D()(Block(16)(inputs))
model = keras.Model(inputs, layers.Dense(2, activation="softmax")(pooled))
rate = keras.optimizers.schedules.CosineDecay(1e-4, 500, warmup_target=2e-3, warmup_steps=20)
model.compile(keras.optimizers.AdamW(rate), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(tokens[:1600], labels[:1600], epochs=5, validation_data=(tokens[1600:], labels[1600:]))
print(model.predict(tokens[:3]))
