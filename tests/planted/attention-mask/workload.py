import os

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


class Block(layers.Layer):
    def __init__(s, d):
        super().__init__()
        s.att = layers.MultiHeadAttention(2, d)
        s.ffn = keras.Sequential([layers.Dense(d, activation="relu"), layers.Dense(d)])
        s.n1 = layers.LayerNormalization(epsilon=1e-6)
        s.n2 = layers.LayerNormalization(epsilon=1e-6)
        s.d1 = layers.Dropout(0.1)
        s.d2 = layers.Dropout(0.1)

    def call(s, x):
        o = s.n1(x + s.d1(s.att(x, x, use_causal_mask=bool(os.environ.get("FAULT")))))
        return s.n2(o + s.d2(s.ffn(o)))


class Emb(layers.Layer):
    def __init__(s, n, v, d):
        super().__init__()
        s.t = layers.Embedding(v, d)
        s.p = layers.Embedding(n, d)

    def call(s, x):
        return s.t(x) + s.p(tf.range(tf.shape(x)[-1]))


rng = np.random.default_rng(0)
x = rng.integers(1, 50, (160, 12))
y = (x[:, 0] > 25).astype("int32")
i = layers.Input((12,))
h = layers.GlobalAveragePooling1D()(Block(8)(Emb(12, 50, 8)(i)))
m = keras.Model(i, layers.Dense(2, activation="softmax")(layers.Dropout(0.1)(h)))
m.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
m.fit(x[:128], y[:128], batch_size=32, epochs=2, validation_data=(x[128:], y[128:]), verbose=0)
