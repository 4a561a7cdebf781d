"""How exact is `speed`? On identical pairs, a true 8% slowdown, and beside a busy neighbour."""

import contextlib
import multiprocessing
import os
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from tests.conftest import STOCK, Project

RUNS = int(os.environ.get("RUNS", 20))
WORKLOAD = """
    import os
    import numpy as np
    import tensorflow as tf

    def make_step():
        shape = [int(os.environ["SIZE"])] * 2
        matrix = tf.constant(np.random.RandomState(0).normal(size=shape), "float32")
        work = tf.function(lambda x: tf.reduce_sum(tf.tanh(tf.tanh(x @ x) @ x)))
        calls = int(os.environ["CALLS"])
        return lambda: [work(matrix).numpy() for _ in range(calls)][-1]
"""
"""27 calls against 25 is 8% slower, whatever the machine."""


def bursts() -> None:
    rng = random.Random(0)
    while True:
        until = time.monotonic() + rng.uniform(0.05, 0.6)
        while time.monotonic() < until:
            pass
        time.sleep(rng.uniform(0.05, 0.6))


@contextlib.contextmanager
def neighbour() -> Iterator[None]:
    process = multiprocessing.Process(target=bursts, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()


def race(name: str, calls: int, size: int = 96) -> float:
    """Each run has fresh processes. Returns the root-mean-square error of the ratios."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write("step.py", WORKLOAD)
        pairs = [
            {"id": f"run-{n}", **STOCK, "env": {"CALLS": calls, "SIZE": size}} for n in range(RUNS)
        ]
        base = {"id": "base", **STOCK, "env": {"CALLS": 25, "SIZE": size}}
        project.matrix(base, *pairs, baseline="base", workloads=["step.py"], checks=["speed"])
        rows = [row for row in project.rows("run").values() if row["id"] != "base"]
    error = fmean((row["speed"][0]["ratio"] / (calls / 25) - 1) ** 2 for row in rows) ** 0.5
    found = sum(row["verdict"] == "regresses" for row in rows)
    noisy = sum(row["speed"][0]["outcome"] == "too-noisy" for row in rows)
    seconds = fmean(row["cells"][0]["seconds"] for row in rows)
    step = fmean(row["speed"][0]["seconds"] for row in rows)
    print(
        f"{name}, {step * 1000:.0f} ms a step: RMS error {error:.2%}, "
        f"regresses in {found} of {RUNS}, "
        f"too noisy in {noisy}, {seconds:.1f} s a run",
        flush=True,
    )
    return error


if __name__ == "__main__":
    race("identical pairs", 25)
    race("identical pairs", 25, size=48)
    race("8% slower", 27)
    with neighbour():
        race("identical, beside a bursty neighbour", 25)
