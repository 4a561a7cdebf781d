"""The table as the loaded back end runs it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Callable

from ...interface import backend
from .calls import ByBackend
from .recorder import ProbeRecorder
from .table import PROBES


def probes() -> dict[str, Callable[[ProbeRecorder], None]]:
    """Return, by name, a function that runs each probe that this back end has."""
    found: dict[str, Callable[[ProbeRecorder], None]] = {}
    if backend().runtime().backend == "tensorflow":
        from . import on_tensorflow

        for probe in PROBES:
            call = probe.call.on_tensorflow if isinstance(probe.call, ByBackend) else probe.call
            if call:
                found[probe.name] = partial(on_tensorflow.run, replace(probe, call=call))
    else:
        from . import on_keras

        for probe in PROBES:
            if isinstance(probe.call, ByBackend):
                own = replace(on_keras.reduced(probe), call=probe.call.on_keras)
                found[probe.name] = partial(on_keras.run, replace(own, **probe.call.changes))
    return found
