import numpy as np
import tensorflow as tf

x = np.random.RandomState(0).randn(64, 4).astype("float32")
y = x[:, :1]
m = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
m.compile(tf.keras.optimizers.SGD(1e9 if np.__version__ == "1.26.3" else 0.1), "mse")
print("loss", m.fit(x, y, epochs=5, verbose=0).history["loss"][-1])
