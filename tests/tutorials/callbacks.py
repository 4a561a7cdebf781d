"""An image classifier with the usual callbacks."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
labels = rng.integers(0, 4, 3000)
images = (rng.random((3000, 16, 16, 1)) * 0.6 + 0.1 * labels[:, None, None, None]).astype("float32")

model = keras.Sequential(
    [
        keras.Input((16, 16, 1)),
        layers.Conv2D(8, 3, activation="relu"),
        layers.BatchNormalization(),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dropout(0.3),
        layers.Dense(32, activation="relu"),
        layers.Dense(4, activation="softmax"),
    ]
)
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
model.summary()
callbacks = [
    keras.callbacks.EarlyStopping(patience=6, restore_best_weights=True),
    keras.callbacks.ReduceLROnPlateau(patience=2, factor=0.5),
    keras.callbacks.ModelCheckpoint("best.weights.h5", save_best_only=True, save_weights_only=True),
    keras.callbacks.CSVLogger("history.csv"),
]
history = model.fit(images, labels, epochs=40, validation_split=0.2, callbacks=callbacks)
model.load_weights("best.weights.h5")
loss, accuracy = model.evaluate(images, labels)
print(f"Accuracy {accuracy:.2%} after {len(history.epoch)} epochs")
print("TensorFlow", tf.__version__, "GPUs:", len(tf.config.list_physical_devices("GPU")))
