"""Import TensorFlow, with its plugins or with them hidden."""

from __future__ import annotations

import os
from typing import Any, Dict, Tuple
from unittest import mock

PLUGIN_FOLDER = "tensorflow-plugins"
Kernels = Dict[Tuple[str, str], int]
"""The highest priority that is registered for each op type and device type."""


def import_tensorflow(hide_plugin: bool) -> Kernels | None:
    """Returns TensorFlow's kernels as they were just before a plugin was loaded.

    TensorFlow asks whether the plugin folder exists and then loads all that is in it. Saying no
    hides a plugin of any sort and leaves the environment untouched; `set_visible_devices` does
    nothing to a device whose type isn't GPU, or to a plugin that only rewrites graphs.
    """
    exists = os.path.exists
    before: list[Kernels] = []

    def watched(path: Any) -> bool:
        found = exists(path)
        if not (found and isinstance(path, str) and path.endswith(PLUGIN_FOLDER)):
            return found
        if not hide_plugin and not before:
            before.append(registered_kernels())
        return not hide_plugin

    with mock.patch("os.path.exists", watched):
        import tensorflow  # noqa: F401
    return before[0] if before else None


def registered_kernels() -> Kernels:
    from tensorflow.python.framework import kernels

    ranks: Kernels = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        key = (kernel.op, kernel.device_type)
        ranks[key] = max(ranks.get(key, 0), kernel.priority)
    return ranks
