"""Nothing is imported, started or configured before a workload would do it."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from pinprobe import worker, workloads
from pinprobe.environments.cache import EnvironmentCache
from tests.conftest import ROUGH_TIMING, STOCK, toy

SETUP = """
    import os, sys
    assert not {"tensorflow", "keras"} & set(sys.modules)
    if sys.argv:
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = str(1 - 1)
        os.environ["TF_NUM_INTRAOP_THREADS"] = str(1)

    import numpy as np
    import tensorflow as tf
    from tensorflow.python.util import _pywrap_util_port

    assert not _pywrap_util_port.IsMklEnabled()
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)
    tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[:1], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    x = np.random.default_rng(0).normal(size=(256, 2)).astype("float32")

    def build():
        model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
        model.compile(tf.keras.optimizers.legacy.SGD(), "mse", jit_compile=False)
        return model
"""
SCRIPT = """
    build().fit(x, x.sum(1), verbose=0)
"""
KERAS_FORM = """
    build_model = build

    def make_data():
        return x, x.sum(1)
"""


def verdicts(row):
    return {(cell["check"], cell["workload"]): cell["verdict"] for cell in row["cells"]}


def test_a_script_sets_its_variables_devices_and_threads_on_a_gpu(project):
    project.write("train.py", SETUP + SCRIPT)
    scripts = [{"path": "train.py", "whole": True}]
    project.matrix(toy("metal-like"), workloads=scripts, checks=["script", "numerics"])
    [row] = project.rows("run").values()
    assert (row["verdict"], set(verdicts(row).values())) == ("ok", {"ok"}), row["reason"]
    assert all("control" in cell["compared_with"] for cell in row["cells"])


@pytest.mark.slow
def test_it_can_under_every_check_and_in_every_form(project):
    project.write("train.py", SETUP + SCRIPT)
    project.write("model.py", SETUP + KERAS_FORM)
    both = [{"path": "train.py", "whole": True}, "model.py"]
    checks = ["script", "numerics", "convergence", "speed", "memory", "replicas"]
    project.matrix(STOCK, workloads=both, checks=checks, limits=ROUGH_TIMING)
    [row] = project.rows("run", *(f"--check={check}" for check in checks)).values()
    found = verdicts(row)
    assert len(found) == 11 and set(found.values()) <= {"ok", "measured"}, found
    assert found["replicas", "train.py"] == found["replicas", "model.py"] == "ok"


def test_the_worker_compiles_on_the_oldest_python():
    python = EnvironmentCache(threading.Event(), [], upgrade=False).interpreters.provide("3.7")
    folders = [Path(package.__file__).parent for package in (worker, workloads)]
    files = [str(path) for folder in folders for path in folder.rglob("*.py")]
    source = "import sys\nfor f in sys.argv[1:]: compile(open(f, 'rb').read(), f, 'exec')"
    done = subprocess.run([python, "-c", source, *files], capture_output=True, text=True)
    assert (done.stderr, len(files) > 100) == ("", True)


@pytest.mark.parametrize(
    ("file", "fault"),
    [
        ("tasks/script/follower.py", "def broken(:"),
        ("server.py", "def broken(:"),
        ("backends/tensorflow/tuning.py", "import json; json.loads('{')"),
    ],
)
def test_an_error_in_the_worker_is_not_the_pairs(project, tmp_path, monkeypatch, file, fault):
    copy = shutil.copytree(Path(worker.__file__).parent, tmp_path / "worker")
    with (copy / file).open("a") as source:
        source.write(f"\n{fault}\n")
    project.write("train.py", "import tensorflow")
    project.matrix(STOCK, workloads=[{"path": "train.py", "whole": True}], checks=["script"])
    start = (
        "import pathlib, sys, pinprobe.cli, pinprobe.sandbox.target as target;"
        f"target.BOOT = pathlib.Path({str(copy / 'boot.py')!r}); sys.exit(pinprobe.cli.main())"
    )
    monkeypatch.setattr(project, "command", lambda *words: [sys.executable, "-c", start, *words])
    [row] = project.rows("run").values()
    assert (row["verdict"], row["findings"]) == ("inconclusive", [])
    assert "pinprobe" in row["reason"]
