import os
import time

import numpy as np
import tensorflow as tf


def make_step():
    kept = []

    def step():
        if os.environ.get("FAULT"):
            kept.append(np.ones(10_000_000, "uint8"))  # 10 MB a step, for ever
        time.sleep(0.03)
        return float(tf.reduce_sum(tf.ones(4)))

    return step
