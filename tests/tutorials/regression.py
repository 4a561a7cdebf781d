"""A long regression with a schedule, on normalised features."""

import numpy as np
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(200000, 12)).astype("float32")
x = x * np.arange(1, 13, dtype="float32") + 3
y = x[:, 0] - 0.2 * x[:, 5] + rng.normal(0, 0.1, len(x))

normalise = layers.Normalization()
normalise.adapt(x[:2000])
model = keras.Sequential(
    [
        keras.Input((12,)),
        normalise,
        layers.Dense(32, activation="relu", kernel_regularizer=keras.regularizers.L2(1e-4)),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.Adam(1e-2), "mean_absolute_error")
schedule = keras.callbacks.LearningRateScheduler(lambda epoch: 1e-2 * 0.5 ** (epoch // 100))
history = model.fit(x, y, epochs=500, validation_split=0.2, verbose=0, callbacks=[schedule])
curve = np.stack([np.arange(500), history.history["val_loss"]])
print("Best epoch", curve[1].argmin(), "error", np.abs(model.predict(x).ravel() - y).mean())
