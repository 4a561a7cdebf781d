"""Take the draws of `keras.random` from `draws`, with the arithmetic that TensorFlow has."""

from __future__ import annotations

import contextlib
import inspect
import math
import threading
from functools import partial
from typing import Any, Callable, Iterator, Sequence

import keras
from keras import ops

from ... import sites
from ...data import draws, patterns
from ...instrument.patching import wrap
from ...interface import backend

_inside = threading.local()
_listening: list[set[str]] = []
_installed: list[bool] = []


def from_pool(values: Any, clock: Any, shape: tuple[int, ...], steady: bool) -> Any:
    drawn = (shape[0], 1, shape[2]) if steady and len(shape) == 3 else shape
    start = ops.cast(clock, "int32") % draws.POOL * draws.JUMP % draws.POOL
    places = (start + ops.arange(math.prod(drawn), dtype="int32")) % draws.POOL
    numbers = ops.take(ops.convert_to_tensor(values), places)
    return ops.broadcast_to(ops.reshape(numbers, drawn), shape)


def _draw(kind: str, shape: Sequence[int], dtype: Any = "float32") -> Any:
    drawn = draws.draw(kind, tuple(shape))
    return ops.cast(drawn if ops.is_tensor(drawn) else backend().to_tensor(drawn), dtype)


def _like(real: Any, value: Any) -> Any:
    return ops.convert_to_tensor(value, real.dtype)


def _normal(kind: str, real: Any, mean: Any, stddev: Any, **_: Any) -> Any:
    return _draw(kind, real.shape, real.dtype) * _like(real, stddev) + _like(real, mean)


def _uniform(real: Any, minval: Any, maxval: Any, **_: Any) -> Any:
    low, high = _like(real, minval), _like(real, maxval)
    return _draw("uniform", real.shape, real.dtype) * (high - low) + low


def _integers(real: Any, minval: Any, maxval: Any, **_: Any) -> Any:
    low, high = _like(real, minval), _like(real, maxval)
    steps = _draw("uniform", real.shape) * ops.cast(high - low, "float32")
    return ops.minimum(low + ops.cast(steps, real.dtype), high - 1)


def _dropout(real: Any, inputs: Any, rate: Any, noise_shape: Any, **_: Any) -> Any:
    if rate in (0, 1):
        return real
    sizes = noise_shape or real.shape
    shape = [real.shape[axis] if size is None else size for axis, size in enumerate(sizes)]
    kept = _draw("uniform", shape, real.dtype) >= _like(real, rate)
    return ops.where(kept, _like(real, inputs) / (1 - rate), ops.zeros_like(real))


def _shuffle(real: Any, x: Any, axis: int, **_: Any) -> Any:
    return ops.take(_like(real, x), ops.argsort(_draw("uniform", [real.shape[axis]])), axis)


def _categories(real: Any, logits: Any, **_: Any) -> Any:
    logits = ops.convert_to_tensor(logits, "float32")
    gumbel = -ops.log(-ops.log(_draw("uniform", (*real.shape, logits.shape[1]))))
    return ops.cast(ops.argmax(logits[:, None] + gumbel, -1), real.dtype)


def _gamma(real: Any, alpha: Any, **_: Any) -> Any:
    """Wilson and Hilferty's approximation for alpha + 1, brought back to alpha."""
    normal, uniform = (_draw(kind, real.shape, real.dtype) for kind in ("normal", "uniform"))
    alpha = _like(real, alpha)
    scale = alpha + 2 / 3
    cube = ops.maximum(1 + normal / ops.sqrt(9 * scale), 1e-3) ** 3
    return ops.maximum(scale * cube * uniform ** (1 / alpha), 1e-30)


def _beta(real: Any, alpha: Any, beta: Any, **_: Any) -> Any:
    first, second = _gamma(real, alpha), _gamma(real, beta)
    return first / (first + second)


SAMPLERS: dict[str, Callable[..., Any]] = {
    "normal": partial(_normal, "normal"),
    "truncated_normal": partial(_normal, "truncated"),
    "uniform": _uniform,
    "randint": _integers,
    "dropout": _dropout,
    "shuffle": _shuffle,
    "categorical": _categories,
    "gamma": _gamma,
    "beta": _beta,
}


def _hook(sampler: Callable[..., Any], original: Any, *args: Any, **options: Any) -> Any:
    in_initializer = draws.stack() and draws.stack()[-1].once
    if not (draws.is_sharing() or in_initializer) or getattr(_inside, "sampler", False):
        return original(*args, **options)
    # The real one runs too, since it may refuse: JAX does, where a traced draw has no seed.
    _inside.sampler = True
    try:
        real = original(*args, **options)
    finally:
        _inside.sampler = False
    if not all(isinstance(size, int) for size in real.shape):  # Keras is only working out shapes.
        return real
    if not in_initializer:  # Its pattern isn't watched on these back ends, which is then said.
        owner = draws.stack()[-1].key if draws.stack() else sites.site_name()
        patterns.note(patterns.DrawSeries(owner, "random"))
    given = inspect.signature(original).bind(*args, **options)
    given.apply_defaults()
    return sampler(real, **given.arguments)


def _note(name: str, original: Any, *args: Any, **options: Any) -> Any:
    if draws.is_sharing() and not getattr(_inside, "sampler", False):
        for seen in _listening:
            seen.add(name)
    return original(*args, **options)


@contextlib.contextmanager
def unshared(seen: set[str]) -> Iterator[set[str]]:
    _listening.append(seen)
    try:
        yield _listening[-1]
    finally:
        _listening.pop()


def install(native: Sequence[tuple[Any, str]]) -> None:
    if _installed:
        return
    _installed.append(True)
    for name, sampler in SAMPLERS.items():
        wrap(keras.src.backend.random, name, partial(_hook, sampler))
    for module, names in native:
        for name in names.split():
            wrap(module, name, partial(_note, f"{module.__name__}.{name}"))
