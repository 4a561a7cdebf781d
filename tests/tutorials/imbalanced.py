"""Rare positives: class weights, an initial bias, and many metrics."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(20000, 12)).astype("float32")
y = (x[:, 0] + rng.normal(0, 0.5, len(x)) > 2).astype("float32")[:, None]
share = float(y.mean())

model = keras.Sequential(
    [
        keras.Input((12,)),
        layers.Dense(16, activation="relu"),
        layers.Dropout(0.5),
        layers.Dense(1, "sigmoid", bias_initializer=keras.initializers.Constant(np.log(share))),
    ]
)
metrics = [keras.metrics.Recall(name="recall"), keras.metrics.AUC(name="auc")]
model.compile("adam", "binary_crossentropy", metrics=[*metrics, keras.metrics.TruePositives()])
print(f"Loss before training: {model.evaluate(x, y, batch_size=512, verbose=0)[0]:0.4f}")
model.fit(
    x[:16000],
    y[:16000],
    batch_size=512,
    epochs=20,
    validation_data=(x[16000:], y[16000:]),
    class_weight={0: 1.0, 1: 1 / share},
    callbacks=[keras.callbacks.EarlyStopping("val_auc", mode="max", patience=4)],
)
print(tf.math.confusion_matrix(y[16000:, 0], model.predict(x[16000:])[:, 0] > 0.5).numpy())
