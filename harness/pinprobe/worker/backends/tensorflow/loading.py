"""Watch TensorFlow load its plugins as it is imported, or hide them from it."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Dict, Iterator, Tuple
from unittest import mock

PLUGIN_FOLDER = "tensorflow-plugins"
Kernels = Dict[Tuple[str, str], int]
"""The highest priority that is registered for each op type and device type."""
stock: list[Kernels] = []
"""TensorFlow's kernels as they were just before a plugin was loaded, if one was."""


@contextlib.contextmanager
def watching_plugins(hide_plugin: bool) -> Iterator[None]:
    """Be inside this block while TensorFlow is imported.

    TensorFlow asks whether the plugin folder exists and then loads all that is in it. Saying no
    hides a plugin of any sort and leaves the environment untouched; `set_visible_devices` does
    nothing to a device whose type isn't GPU, or to a plugin that only rewrites graphs.
    """
    exists = os.path.exists

    def watched(path: Any) -> bool:
        found = exists(path)
        if not (found and isinstance(path, str) and path.endswith(PLUGIN_FOLDER)):
            return found
        if not hide_plugin and not stock:
            stock.append(registered_kernels())
        return not hide_plugin

    with mock.patch("os.path.exists", watched):
        yield


def registered_kernels() -> Kernels:
    from tensorflow.python.framework import kernels

    ranks: Kernels = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        key = (kernel.op, kernel.device_type)
        ranks[key] = max(ranks.get(key, 0), kernel.priority)
    return ranks
