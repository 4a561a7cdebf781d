"""Export a model, and serve it. Nothing is trained."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(300, 12)).astype("float32")

model = keras.Sequential([keras.Input((12,)), layers.Dense(20, activation="relu"), layers.Dense(3)])
model.export("served")
served = tf.saved_model.load("served")
scores = served.serve(tf.constant(x))
np.testing.assert_allclose(scores, model.predict(x), atol=1e-5)
print("Mean score", float(tf.reduce_mean(scores)))
