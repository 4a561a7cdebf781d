"""Two named inputs and two outputs, with weighted losses."""

import numpy as np
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(1280, 12)).astype("float32")
tags = rng.integers(0, 2, (1280, 5)).astype("float32")

numbers, flags = keras.Input((12,), name="numbers"), keras.Input((5,), name="tags")
hidden = layers.Dense(24, activation="relu")(layers.concatenate([numbers, flags]))
outputs = {
    "priority": layers.Dense(1, activation="sigmoid", name="priority")(hidden),
    "size": layers.Dense(1, name="size")(hidden),
}
model = keras.Model({"numbers": numbers, "tags": flags}, outputs)
model.compile(
    "rmsprop",
    {"priority": "binary_crossentropy", "size": "mse"},
    loss_weights={"priority": 1.0, "size": 0.2},
)
given = {"numbers": x, "tags": tags}
model.fit(given, {"priority": tags[:, :1], "size": x[:, :1] * 2}, epochs=4)
print(model.predict(given)["size"].std())
