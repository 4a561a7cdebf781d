import json
import os
import sys

import numpy as np
import tensorflow as tf

K = tf.keras
F = os.environ.get("FAULT", "").split(",")
r = np.random.RandomState(0)
x = r.randn(2048, 8).astype("float32")
y = x[:, :3].argmax(1)


class Out(K.layers.Layer):
    def call(self, v):
        return v * [1.0, -1.0, 1.0] if "column" in F else v


m = K.Sequential([K.Input((8,)), K.layers.Dense(16, activation="tanh"), K.layers.Dense(3)])
m.compile("adam", K.losses.SparseCategoricalCrossentropy(from_logits=True))
m.fit(x[:256], y[:256], epochs=2, verbose=0)
p = K.Sequential([m, Out()]).predict(x, batch_size=512, verbose=0)
q = m.predict(x[:8], verbose=0)
names = np.array(["cat", "dog", "bird"])
print("labels:", " ".join(names[(q.argmax(1) + ("labels" in F)) % 3]))
res = q * (-1 if "files" in F else 1)
np.save("pred.npy", res)
np.savetxt("pred.csv", res, delimiter=",")
json.dump(res.tolist(), open("pred.json", "w"))  # noqa: PTH123, SIM115
try:
    if "swallow" in F:
        raise ValueError("cannot export")
    print("eval", m.evaluate(x[:64], y[:64], verbose=0))
except Exception as e:
    print("export failed:", e)
if "exit0" in F:
    sys.exit(0)
if "exit1" in F:
    sys.exit(1)
if "exitmsg" in F:
    sys.exit("fatal: the model is broken")
if "branch" not in F:
    print("test loss", m.evaluate(x[64:128], y[64:128], verbose=0))


class Restore(K.callbacks.Callback):
    def on_train_end(self, logs=None):
        if "callback" in F:
            self.model.set_weights([w * 0 for w in self.model.get_weights()])


m.fit(x[:256], y[:256], epochs=2, verbose=0, callbacks=[Restore()])
if "setweights" in F:
    m.set_weights([w * 0 for w in m.get_weights()])
print("final", m.evaluate(x[:128], y[:128], verbose=0))
if "lastweights" in F:
    m.set_weights([w * 0 for w in m.get_weights()])
m.save("model.keras")
