"""Forecast a series from windows, with an LSTM."""

import numpy as np
from tensorflow import keras

layers = keras.layers
series = (np.sin(np.arange(1500) / 9) + np.random.normal(0, 0.1, 1500)).astype("float32")[:, None]
windows = keras.utils.timeseries_dataset_from_array(
    series[:-12], series[12:], sequence_length=12, shuffle=True, batch_size=32
)
model = keras.Sequential(
    [
        keras.Input((12, 1)),
        layers.Conv1D(6, 3, padding="causal"),
        layers.LSTM(8),
        layers.Dense(16, activation="relu"),
        layers.Dense(1),
    ]
)
model.compile("adam", keras.losses.Huber(), metrics=["mae"])
model.fit(windows, epochs=8)
recent = list(series[-12:, 0])
for _ in range(10):
    recent.append(model.predict(np.array(recent[-12:])[None, :, None], verbose=0)[0, 0])
print(np.round(recent[-10:], 3))
