"""The `script` check on two pairs, against one plain run of a 100-epoch script."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.conftest import STOCK, Project

RUN = ("run", "--whole", "--check=script")
SCRIPT = """
    import numpy as np
    from tensorflow import keras

    layers = keras.layers
    labels = np.random.randint(10, size=20_000)
    images = np.random.rand(20_000, 28, 28, 1).astype("float32") + labels[:, None, None, None] / 20
    model = keras.Sequential([
        keras.Input((28, 28, 1)),
        layers.Conv2D(16, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Conv2D(32, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dropout(0.5),
        layers.Dense(10, activation="softmax"),
    ])
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    schedule = keras.callbacks.LearningRateScheduler(lambda epoch: 1e-3 * 0.97**epoch)
    model.fit(images, labels, 64, epochs=100, validation_split=0.1, callbacks=[schedule], verbose=2)
    model.save("model.keras")
    print(keras.models.load_model("model.keras").evaluate(images, labels, verbose=0))
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        new = STOCK | {"id": "new", "tensorflow": "tensorflow-cpu==2.21.0"}
        project.matrix(STOCK | {"id": "old"}, new, workloads=["train.py"])
        project.write("train.py", "import tensorflow.keras")
        project.pinprobe(*RUN)  # To build the environments and their bytecode.
        project.write("train.py", f"{SCRIPT}    # {folder}")  # Nothing is recalled for a new text.
        began = time.monotonic()
        verdict = project.rows(*RUN)["new"]["verdict"]
        check, began = time.monotonic() - began, time.monotonic()
        command = [project.python("old"), "-B", "train.py"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        plain = time.monotonic() - began
    print(f"The check: {check:.0f} s ({verdict}). One plain run: {plain:.0f} s.")
    print(f"{plain / check:.1f} times sooner (target: 10)")
