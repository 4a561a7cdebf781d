import os

import numpy as np
import tensorflow as tf

K = tf.keras
F = os.environ.get("FAULT", "").split(",")
r = np.random.RandomState(0)
x = r.randn(512, 8).astype("float32")
y = x[:, :3].argmax(1)
o = y.argsort()
x, y = x[o], y[o]


class Drop(K.layers.Layer):  # a seed state that stops advancing on the candidate
    def build(self, _):
        self.n = self.add_weight("n", (), "int64", "zeros", trainable=False)

    def call(self, v, training=None):
        if not training:
            return v
        n = self.n.assign_add(1) * (0 if "samemask" in F else 1)
        return tf.nn.experimental.stateless_dropout(v, 0.5, tf.stack([n, n * 0 + 7]))


m = K.Sequential([K.Input((8,)), K.layers.Dense(16, activation="tanh"), Drop(), K.layers.Dense(3)])
m.compile(K.optimizers.Adam(0.02), K.losses.SparseCategoricalCrossentropy(from_logits=True))
m.fit(x, y, epochs=3, verbose=0, shuffle="fitshuffle" not in F)
ds = tf.data.Dataset.from_tensor_slices((x, y))
if "noshuffle" not in F:
    ds = ds.shuffle(512, reshuffle_each_iteration="noreshuffle" not in F)
m.fit(ds.batch(32), epochs=3, verbose=0)
print("final", m.evaluate(x, y, verbose=0))
