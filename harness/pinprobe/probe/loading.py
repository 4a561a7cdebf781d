"""Import TensorFlow, with its plugins or with them hidden, and describe what was loaded."""

from __future__ import annotations

import gc
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any
from unittest import mock

PLUGIN_FOLDER = "tensorflow-plugins"

plugin_kernels: set[tuple[str, str]] = set()
"""The (op type, device type) pairs for which a plugin's kernel is the one that runs."""
added_ops: set[str] = set()
"""The op types that only a plugin has a kernel for."""
generic_ops: set[str] = set()
"""The op types that TensorFlow supplies for any device."""


def installed_packages() -> dict[str, str]:
    """Read from folder names, since Python 3.7 has no importlib.metadata."""
    packages: dict[str, str] = {}
    for entry in sys.path:
        for path in sorted(Path(entry).glob("*-*.*-info")):
            name, version = path.stem.split("-")[:2]
            packages.setdefault(re.sub(r"[_.]+", "-", name).lower(), version)
    return packages


def load_tensorflow(hide_plugin: bool, logical_cpus: int, prelude: str) -> dict[str, Any]:
    gc.disable()  # The import makes millions of objects, and frees next to none.
    stock = _import(hide_plugin)
    from . import compat

    compat.split_cpu(logical_cpus)
    exec(prelude, {"tf": compat.tf})
    keras = compat.keras_version()
    gc.freeze()
    gc.enable()
    if stock is not None:
        plugin_kernels.update(key for key, rank in _kernels().items() if rank > stock.get(key, -1))
        added_ops.update({op for op, _ in plugin_kernels} - {op for op, _ in stock})
    devices = compat.devices()
    if any(device["type"] != "CPU" for device in devices):
        generic_ops.update(op for op, device in stock or _kernels() if device == "DEFAULT")
    return {
        "python": platform.python_version(),
        "tensorflow": compat.tf.__version__,
        "keras": keras,
        "devices": devices,
        "plugin_kernels": len(plugin_kernels),
        "tf32": compat.uses_tf32(),
    }


def _import(hide_plugin: bool) -> dict[tuple[str, str], int] | None:
    """Import TensorFlow. Returns its kernels as they were just before a plugin was loaded.

    TensorFlow asks whether the plugin folder exists and then loads all that is in it. Saying no
    hides a plugin of any sort and leaves the environment untouched; `set_visible_devices` does
    nothing to a device whose type isn't GPU, or to a plugin that only rewrites graphs.
    """
    exists = os.path.exists
    before: list[dict[tuple[str, str], int]] = []

    def watched(path: Any) -> bool:
        found = exists(path)
        if not (found and isinstance(path, str) and path.endswith(PLUGIN_FOLDER)):
            return found
        if not hide_plugin and not before:
            before.append(_kernels())
        return not hide_plugin

    with mock.patch("os.path.exists", watched):
        import tensorflow  # noqa: F401
    return before[0] if before else None


def _kernels() -> dict[tuple[str, str], int]:
    """The highest priority registered for each op type and device type."""
    from tensorflow.python.framework import kernels

    ranks: dict[tuple[str, str], int] = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        key = (kernel.op, kernel.device_type)
        ranks[key] = max(ranks.get(key, 0), kernel.priority)
    return ranks
