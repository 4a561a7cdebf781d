"""Notice when the workload imports its framework, and only then load our back end for it.

A script may set variables before its `import tensorflow`, and devices and threads after it. Both
work only if nothing has been imported or started earlier.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import os
import random
from typing import Any, Iterator

from . import backends, interface, milestones
from .channel import Channel
from .instrument.patching import around_import, wrap
from .protocol import OpenMP, Progress, Setup

OPENMP = ("libiomp5.so", "libgomp.so.1", "libomp.so", "libomp.so.5")
KERAS = ("keras", "tf_keras", "tensorflow")
"""Each of these may import the others."""
DEVICE_CHOICES = (
    "CUDA_VISIBLE_DEVICES",
    "JAX_PLATFORMS",
    "JAX_PLATFORM_NAME",
    "KERAS_TORCH_DEVICE",
)


class Loader:
    def __init__(self, setup: Setup, channel: Channel | None) -> None:
        """Without a channel, the process runs one script and reports nothing."""
        self._setup, self._channel, self._pid = setup, channel, os.getpid()
        self._part = importlib.import_module(f"{backends.__name__}.{setup.backend}")
        self._is_importing = self._has_reported = False
        interface.not_imported.name = setup.backend
        interface.not_imported.import_now = self.import_now
        self._part.prepare(setup)
        if setup.hide_plugin:
            wrap(type(os.environ), "__setitem__", _keep_devices_hidden)
        # NumPy is imported by the worker itself, and its back end has no hook to wait for.
        for name in {*KERAS, self._part.MODULE} if setup.backend != "numpy" else ():
            around_import(name, self._importing)
        milestones.started.then(self._report)

    def import_now(self) -> None:
        """Import the framework, unless the workload has. This raises if it doesn't load."""
        if not interface.loaded:
            with self._importing():
                importlib.import_module(self._part.MODULE)

    def finish(self) -> None:
        """Make sure that the runner knows the framework, whatever the workload did with it."""
        self.import_now()
        if not self._has_reported:
            self._report()

    @contextlib.contextmanager
    def _importing(self) -> Iterator[None]:
        """Tell the runner that a failure now is the import's, and load the back end after it."""
        if self._is_importing or interface.loaded:
            yield
            return
        before = self._channel.progress if self._channel else Progress("")
        self._emit(Progress("import"))
        with contextlib.ExitStack() as stack:
            self._is_importing = True
            stack.callback(setattr, self, "_is_importing", False)
            stack.enter_context(_on_backend(self._setup.backend))
            stack.enter_context(_without_collections())
            stack.enter_context(_same_random_state())
            yield
            interface.loaded.append(self._part.load(self._setup))
            milestones.imported.reach()
        if any(map(_is_loaded, OPENMP)):
            self._emit(OpenMP())
        self._emit(before)

    def _report(self) -> None:
        self._has_reported = True
        self._emit(interface.backend().runtime())

    def _emit(self, event: Any) -> None:
        if self._channel and os.getpid() == self._pid:
            self._channel.emit(event)


def _keep_devices_hidden(original: Any, variables: Any, name: Any, value: Any) -> None:
    """The control must stay on the CPU, even if the script chooses its GPU."""
    if not (name in DEVICE_CHOICES and name in variables):
        original(variables, name, value)


@contextlib.contextmanager
def _on_backend(name: str) -> Iterator[None]:
    """The pair chooses Keras's back end. What the script asked for is put back, to be reported."""
    asked, os.environ["KERAS_BACKEND"] = os.environ.get("KERAS_BACKEND", name), name
    try:
        yield
    finally:
        os.environ["KERAS_BACKEND"] = asked


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """The import makes millions of objects, and frees next to none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _same_random_state() -> Iterator[None]:
    """Keep the script's streams, which an import draws from and seeding Keras would reset."""
    import numpy as np

    python, numpy = random.getstate(), np.random.get_state()
    yield
    random.setstate(python)
    np.random.set_state(numpy)


def _is_loaded(library: str) -> bool:
    try:
        return bool(ctypes.CDLL(library, os.RTLD_NOLOAD))
    except OSError:
        return False
