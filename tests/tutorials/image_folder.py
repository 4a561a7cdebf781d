"""Images from a folder, with augmentation in the pipeline and in the model."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
rng = np.random.default_rng(0)
for number in range(120):
    kind = ["cats", "dogs", "owls"][number % 3]
    tf.io.gfile.makedirs(f"photos/{kind}")
    pixels = rng.integers(0, 150, (20, 20, 3)) + 40 * (number % 3)
    tf.io.write_file(f"photos/{kind}/{number}.png", tf.io.encode_png(pixels.astype("uint8")))

options = {"validation_split": 0.2, "seed": 7, "image_size": (16, 16), "batch_size": 16}
train = keras.utils.image_dataset_from_directory("photos", subset="training", **options)
held_out = keras.utils.image_dataset_from_directory("photos", subset="validation", **options)
print(train.class_names)
train = train.map(lambda x, y: (tf.image.random_brightness(x, 20), y), tf.data.AUTOTUNE)

model = keras.Sequential(
    [
        keras.Input((16, 16, 3)),
        layers.Rescaling(1 / 255),
        layers.RandomFlip("horizontal"),
        layers.RandomRotation(0.1),
        layers.RandomZoom(0.1),
        layers.Conv2D(6, 3, activation="relu"),
        layers.Flatten(),
        layers.Dense(16, activation="relu"),
        layers.Dense(3),
    ]
)
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile("adam", loss, metrics=["accuracy"])
model.fit(train, validation_data=held_out, epochs=6)
for pictures, _ in held_out.take(1):
    print(f"{100 * np.max(tf.nn.softmax(model.predict(pictures)[0])):.2f} percent sure")
