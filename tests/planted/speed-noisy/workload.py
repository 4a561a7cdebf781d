import os
import random
import time

SLOW = 1.3 if os.environ.get("FAULT") else 1.0  # 30% slower, under heavy noise
rng = random.SystemRandom()


def make_step():
    def step():
        time.sleep(SLOW * 0.1 * rng.lognormvariate(0, 1))
        return 1.0

    return step
