"""An endless generator, in each fold of a cross-validation."""

import numpy as np
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(900, 12)).astype("float32")
y = x[:, :1] * x[:, 1:2]


def batches(rows):
    while True:
        chosen = np.random.choice(rows, 32)
        yield x[chosen], y[chosen]


scores = []
for fold, held_out in enumerate(np.array_split(np.random.permutation(len(x)), 3)):
    model = keras.Sequential([keras.Input((12,)), layers.Dense(24, "relu"), layers.Dense(1)])
    model.compile("adam", "mse")
    model.fit(batches(np.setdiff1d(range(len(x)), held_out)), steps_per_epoch=40, epochs=5)
    scores.append(model.evaluate(x[held_out], y[held_out]))
print(f"{np.mean(scores):.3f} (+- {np.std(scores):.3f})")
