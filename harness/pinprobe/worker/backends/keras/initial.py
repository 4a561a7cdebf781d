"""Initial weights that are the same on every side.

Keras's own random initializers are replaced by one formula, since releases draw and scale in
different ways. Weights that are constant, adapted or loaded stay as they are.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ...data import draws, patterns
from ...instrument.patching import wrap
from ...interface import backend

RANDOM = (
    "VarianceScaling",
    "RandomNormal",
    "RandomUniform",
    "TruncatedNormal",
    "Orthogonal",
    "OrthogonalInitializer",
)
MOST_EXAMPLES = 6
examples: dict[str, tuple[Any, tuple[int, ...]]] = {}
"""One initializer of each class that was replaced, with its shape, for a look at the real one."""


def install(package: Any) -> None:
    for initializer in vars(package.initializers).values():
        for base in getattr(initializer, "__mro__", ()):
            if base.__name__ in RANDOM and "__call__" in vars(base):
                wrap(base, "__call__", _initialize)


def _initialize(original: Any, self: Any, shape: Any, *args: Any, **options: Any) -> Any:
    drawer = draws.stack()[-1] if draws.stack() else None
    if not (drawer and drawer.once):
        return original(self, shape, *args, **options)
    shape, drawer.count = tuple(map(int, shape)), drawer.count + 1
    # Releases disagree on the fans of an attention kernel, and both are in use.
    if 200 <= np.prod(shape) <= 1e6 and len(shape) != 3 and len(examples) < MOST_EXAMPLES:
        examples.setdefault(type(self).__name__, (self, shape))
    series = patterns.DrawSeries(drawer.key.partition("/")[0], "initializer", initial=True)
    if draws.settings.sharing and patterns.wants(series) and backend().graph() is None:
        real = backend().to_array(draws.really(original, self, shape, *args, **options))
        patterns.drew(series, real, drawer.key, has_spread=len(shape) != 3)
    value = formula(self, shape, draws.generator(f"{drawer.key}#{drawer.count}"))
    dtype = (args[0] if args else options.get("dtype")) or "float32"
    return backend().to_tensor(draws.nudged(value.astype("float32")), dtype)


def formula(initializer: Any, shape: tuple[int, ...], rng: Any) -> Any:
    if hasattr(initializer, "gain"):
        rows, columns = int(np.prod(shape[:-1])), shape[-1]
        q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
        q = q * np.sign(np.diag(r))
        return initializer.gain * (q.T if rows < columns else q).reshape(shape)
    if hasattr(initializer, "minval"):
        return rng.uniform(initializer.minval, initializer.maxval, shape)
    # Uniform in place of normal, at the same mean and variance.
    unit = np.asarray(rng.uniform(-(3**0.5), 3**0.5, shape))
    if hasattr(initializer, "stddev"):
        return np.asarray(initializer.mean + initializer.stddev * unit)
    field = int(np.prod(shape[:-2]))
    fans = [field * length for length in shape[-2:]] or [1]
    fan = {"fan_in": fans[0], "fan_out": fans[-1]}.get(initializer.mode, np.mean(fans))
    unit *= np.sqrt(initializer.scale / max(1.0, fan))
    return unit
