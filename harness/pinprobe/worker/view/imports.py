"""Let the import system, which doesn't use `os` or `open`, see the view."""

from __future__ import annotations

import os
import posix
import sys
from collections.abc import Callable
from functools import partial
from importlib import _bootstrap_external, machinery
from types import SimpleNamespace
from typing import Any

from ..instrument.patching import redirect, translated
from . import disk
from .view import View


def install(view: View) -> None:
    # Importing TensorFlow looks up tens of thousands of paths, which no script writes to.
    prefixes = {sys.prefix, sys.base_prefix}
    installed = tuple(
        prefix + "/lib" for prefix in prefixes if not disk.inside(view.project, prefix + "/lib")
    )

    def through(function: Any, index: int, locate: Callable[[str], str]) -> Any:
        def unless_installed(path: str) -> str:
            return path if path.startswith(installed) else locate(path)

        return redirect(function, index, "path", partial(translated, unless_installed))

    system = SimpleNamespace(**vars(posix))
    system.stat = through(posix.stat, 0, view.read)
    system.listdir = through(posix.listdir, 0, view.read)
    system.getcwd = os.getcwd
    vars(_bootstrap_external)["_os"] = system

    source: Any = machinery.SourceFileLoader
    compiled: Any = machinery.SourcelessFileLoader
    # A module whose bytecode is cached is never opened, but its size and time are checked.
    source.path_stats = through(source.path_stats, 1, view.read)
    source.get_data = through(source.get_data, 1, view.read)
    compiled.get_data = through(compiled.get_data, 1, view.read)
    set_data = source.set_data

    def cache_bytecode(loader: Any, path: str, *args: Any, **options: Any) -> None:
        location = view.read(path)
        if any(disk.inside(location, folder) for folder in view.writable):
            set_data(loader, location, *args, **options)

    source.set_data = cache_bytecode
