"""An experiment that keeps a dated folder of logs, scores and checkpoints."""

import csv
import datetime
import json
import logging
import os
import pickle
import platform
import sys
import tempfile
import time
import uuid

import numpy as np
import tensorflow as tf
from tensorflow import keras

started = datetime.datetime.now()
folder = os.path.join("runs", started.strftime("%Y%m%d-%H%M%S"))
os.makedirs(folder)
logging.basicConfig(
    filename=os.path.join(folder, "train.log"), level=logging.INFO, format="%(asctime)s %(message)s"
)


def say(message):
    print(f"[{datetime.datetime.now():%H:%M:%S}] {message}")
    logging.info(message)


gpus = tf.config.list_physical_devices("GPU")
say(f"Started on {time.ctime()} as run {uuid.uuid4().hex[:8]}, process {os.getpid()}")
say(f"TensorFlow {tf.__version__}, Python {sys.version} on {platform.platform()}")
say(f"Found {len(gpus)} GPUs")
if gpus:
    print("Training on", gpus[0].name)

x = np.random.rand(320, 6).astype("float32")
y = (x[:, 0] > x[:, 1]).astype("int64")
model = keras.Sequential(
    [
        keras.Input((6,)),
        keras.layers.Dense(12, activation="relu"),
        keras.layers.BatchNormalization(),
        keras.layers.Dense(2, activation="softmax"),
    ]
)
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
print(model.summary())
with open(os.path.join(folder, "summary.txt"), "w", encoding="utf-8") as file:
    model.summary(print_fn=lambda line, **_: file.write(line + "\n"))
with open(os.path.join(folder, "model.json"), "w") as file:
    file.write(model.to_json())
for weight in model.weights:
    print(weight.name, weight.shape, weight.dtype)
print(model, model.layers[0], model.optimizer.learning_rate)

best = os.path.join(folder, "epoch-{epoch:02d}-{val_loss:.4f}.weights.h5")
history = model.fit(
    x,
    y,
    epochs=4,
    validation_split=0.2,
    callbacks=[
        keras.callbacks.ModelCheckpoint(best, save_weights_only=True),
        keras.callbacks.CSVLogger(os.path.join(folder, "history.csv")),
        keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: say(f"{epoch}: {logs}")),
    ],
)
print(history.history.keys())

probabilities = model.predict(x[:40])
seconds = (datetime.datetime.now() - started).total_seconds()
scores = model.evaluate(x, y, return_dict=True)
print("Scores", scores, "after", seconds)
print(tf.constant(probabilities[:3]), [probabilities.max(), probabilities.min()])
with open(os.path.join(folder, "scores.json"), "w") as file:
    facts = {"date": started.isoformat(), "seconds": seconds, "tensorflow": tf.__version__}
    json.dump({**scores, **facts, "gpus": len(gpus), "history": history.history}, file, indent=2)
with open(os.path.join(folder, "predictions.csv"), "w", newline="") as file:
    rows = ((n, ["no", "yes"][p.argmax()], p.max()) for n, p in enumerate(probabilities))
    csv.writer(file).writerows([("id", "label", "confidence"), *rows])
with open(os.path.join(folder, "history.pkl"), "wb") as file:
    pickle.dump(history.history, file)
np.savez_compressed(os.path.join(folder, "outputs.npz"), x=x[:40], probabilities=probabilities)
with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".txt", delete=False) as file:
    np.savetxt(file, probabilities)
model.save(os.path.join(folder, "final.keras"))
say(f"Saved to {os.path.abspath(folder)} and {file.name} in {datetime.datetime.now() - started}")
