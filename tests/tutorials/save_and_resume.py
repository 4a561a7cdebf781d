"""Save in each format, load, and go on training."""

import numpy as np
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
x = rng.normal(size=(800, 12)).astype("float32")
y = (x[:, 0] > 0).astype("float32")


def create():
    model = keras.Sequential(
        [
            keras.Input((12,)),
            layers.Dense(20, activation="relu"),
            layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    return model


model = create()
model.fit(x, y, epochs=3)
model.save("model.keras")
model.save("model.h5")
model.save_weights("model.weights.h5")

again = keras.models.load_model("model.keras")
np.testing.assert_array_equal(again.predict(x), model.predict(x))
again.fit(x, y, epochs=2)
print(keras.models.load_model("model.h5").evaluate(x, y))
fresh = create()
fresh.load_weights("model.weights.h5")
print(fresh.evaluate(x, y, return_dict=True))
