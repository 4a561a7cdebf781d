"""One pair on each back end. pip's find-links setting must name a folder with torch's CPU build."""

from pathlib import Path

from tests.checks.links.wheels import make_wheel

WORKLOADS = Path(__file__).with_name("workloads")
KERAS = {"python": "3.11", "extra": ["keras==3.16.0"]}
TENSORFLOW = {"id": "tensorflow", "tensorflow": "tensorflow-cpu==2.21.0", **KERAS}
JAX = {"id": "jax", "backend": "jax", "framework": "0.10.2", **KERAS}
TORCH = {"id": "torch", "backend": "torch", "framework": "torch==2.13.0+cpu", **KERAS}
MLX = {"id": "mlx", "backend": "mlx", "framework": "0.32.5", **KERAS}
PLUGIN = '''\
"""A second CPU client as a device. FAULT is planted only once that device is in use."""

import os

import jax
from jax._src import xla_bridge


def client():
    if os.environ.get("FAULT") == "relu":
        jax.nn.relu = lambda x: jax.numpy.maximum(x, 0.05 * x)
    return xla_bridge.make_cpu_client()


def initialize():
    if os.environ.get("FAULT") != "idle":
        xla_bridge.register_backend_factory("toy", client, priority=500)
'''


def changed(pair, name, **env):
    return pair | {"id": name, "env": env}


def toy_jax(folder, fault):
    """JAX with a plugin, which is its own baseline."""
    wheel = make_wheel(folder, "jax_toy-1.0-py3-none-any", {"jax_plugins/toy/__init__.py": PLUGIN})
    return changed(JAX, fault, FAULT=fault) | {"plugin": wheel, "baseline": fault}


def cells(row):
    return {(cell["check"], cell["workload"]): cell for cell in row["cells"]}
