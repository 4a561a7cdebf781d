"""Make initial weights the same in every pair.

A seed means different things in different releases and on different devices, so Keras's random
initializers draw from NumPy instead. Weights that are constant, adapted or loaded stay as they are.
"""

from __future__ import annotations

import functools
import itertools
import random
import sys
import zlib
from collections import Counter
from typing import Any, Callable

import numpy as np

from .. import backend
from . import packages

RANDOM = (
    "VarianceScaling",
    "RandomNormal",
    "RandomUniform",
    "TruncatedNormal",
    "Orthogonal",
    "OrthogonalInitializer",
)

_default_rng = np.random.default_rng


class _Weights:
    """A weight's values depend on its shape, and on how many of that shape came before it."""

    def __init__(self) -> None:
        self.checksums: set[int] = set()
        self.begin(0.0, 0)

    def begin(self, nudge: float, pattern: int) -> None:
        self._nudge, self._pattern = nudge, pattern
        self._made: Counter[tuple[int, ...]] = Counter()

    def next(self, initializer: Any, shape: tuple[int, ...]) -> Any:
        self._made[shape] += 1
        value = _draw(initializer, shape, np.random.RandomState([self._made[shape], *shape]))
        value = nudged(value.astype("float32"), self._nudge, self._pattern)
        self.checksums.add(_checksum(value))
        return value


_weights = _Weights()


def start(nudge: float = 0.0, pattern: int = 0) -> None:
    """Begin the sequence of draws anew, each one moved by `nudge` as `nudged` does."""
    _weights.begin(nudge, pattern)
    for keras in packages():
        for initializer in vars(keras.initializers).values():
            for base in getattr(initializer, "__mro__", ()):
                call = vars(base).get("__call__")
                if base.__name__ in RANDOM and call and not hasattr(call, "from_numpy"):
                    base.__call__ = _from_numpy(call)


def seed(value: int = 0) -> None:
    backend().seed(value)
    for keras in packages():
        if hasattr(keras.utils, "set_random_seed"):
            keras.utils.set_random_seed(value)
    random.seed(value)
    np.random.seed(value)
    seeds = itertools.count(1000 * value + 1)

    def seeded_rng(seed: Any = None) -> Any:
        return _default_rng(next(seeds) if seed is None else seed)

    vars(np.random)["default_rng"] = seeded_rng


def was_drawn(value: Any) -> bool:
    return _checksum(value) in _weights.checksums


def nudged(value: Any, nudge: float, pattern: int) -> Any:
    """Move each element by about `nudge` of itself, as rounding would, but further."""
    if not nudge or value.dtype.kind != "f":
        return value
    noise = np.random.RandomState(pattern).standard_normal(value.shape)
    return (value * (1 + nudge * noise)).astype(value.dtype)


def _checksum(value: Any) -> int:
    return zlib.crc32(np.asarray(value, "float32").tobytes())


def _from_numpy(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(self: Any, shape: Any, dtype: Any = None, **options: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if not caller.startswith(("keras", "tf_keras", "tensorflow")):
            # A workload that calls an initializer itself wants to see what it does.
            return original(self, shape, *filter(None, [dtype]), **options)
        value = _weights.next(self, tuple(map(int, shape)))
        return backend().to_tensor(value, dtype or "float32")

    vars(call)["from_numpy"] = True
    return call


def _draw(initializer: Any, shape: tuple[int, ...], rng: Any) -> Any:
    if hasattr(initializer, "gain"):
        rows, columns = int(np.prod(shape[:-1])), shape[-1]
        q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
        q = q * np.sign(np.diag(r))
        return initializer.gain * (q.T if rows < columns else q).reshape(shape)
    if hasattr(initializer, "minval"):
        return rng.uniform(initializer.minval, initializer.maxval, shape)
    # Uniform in place of normal, at the same mean and variance.
    unit = rng.uniform(-(3**0.5), 3**0.5, shape)
    if hasattr(initializer, "stddev"):
        return np.asarray(initializer.mean + initializer.stddev * unit)
    field = int(np.prod(shape[:-2]))
    fans = [field * length for length in shape[-2:]] or [1]
    fan = {"fan_in": fans[0], "fan_out": fans[-1]}.get(initializer.mode, np.mean(fans))
    return np.asarray(unit * np.sqrt(initializer.scale / max(1.0, fan)))


def drawing_values(ops: set[str]) -> set[str]:
    """Of some random op types, those that do more than shuffle."""
    return {op for op in ops if "Seed" not in op and "Shuffle" not in op}
