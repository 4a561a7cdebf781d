"""The numbers that probes are fed: the same everywhere, and clear of every kink.

A small case's values fit bfloat16 exactly, so one reference serves all three types. A large case
runs in float32 alone, as a long sum in a half type is honestly far off, and uses most of its bits.
"""

from __future__ import annotations

import zlib
from typing import Any, Callable, Tuple

import numpy as np

Array = Any
Shape = Tuple[int, ...]
SMALL = 2048
"""The most elements in any input of a small case."""

_NOISE = np.random.RandomState(0).standard_normal(1 << 20)


def parse(case: str) -> list[Shape]:
    """`4x8 8` is a matrix and a vector."""
    return [tuple(int(size) for size in shape.split("x")) for shape in case.split()]


class CaseRandom:
    """Random numbers for one case, seeded by its name."""

    def __init__(self, name: str, shapes: list[Shape]) -> None:
        self.random = np.random.RandomState(zlib.crc32(name.encode()))
        self.first = shapes[0]
        self.small = all(np.prod(shape) <= SMALL for shape in shapes)

    def noise(self, shape: Shape) -> Array:
        """A slice of one long draw, since drawing afresh would take longer than most ops."""
        size = int(np.prod(shape))
        start = self.random.randint(len(_NOISE) - size)
        return _NOISE[start : start + size].reshape(shape)


Fill = Callable[[CaseRandom, Shape], Array]


def spread(scale: float) -> Fill:
    """Normal, and never near a multiple of 1/16, which is where activations have kinks."""

    def fill(source: CaseRandom, shape: Shape) -> Array:
        values = (np.floor(np.clip(source.noise(shape) * scale, -7.9, 7.9) * 16) + 0.5) / 16
        if source.small:
            return values
        return values + np.round(np.clip(source.noise(shape), -2, 2) * 2**13) / 2**20

    return fill


normal, wide, narrow = spread(1), spread(3), spread(0.25)


def positive(source: CaseRandom, shape: Shape) -> Array:
    return np.minimum(np.abs(normal(source, shape)), 3.5) + 0.25


def unit(source: CaseRandom, shape: Shape) -> Array:
    """Inside (0, 1)."""
    return source.random.randint(2, 31, shape) / 32


def binary(source: CaseRandom, shape: Shape) -> Array:
    return (source.noise(shape) > 0).astype("float64")


def halves(source: CaseRandom, shape: Shape) -> Array:
    """Multiples of 1/2: never equal to a `normal`, and their products sum without rounding."""
    return np.round(np.clip(source.noise(shape), -1.5, 1.5) * 2) / 2


def eighths(source: CaseRandom, shape: Shape) -> Array:
    """Odd multiples of 1/8: a bias that keeps a product of `halves` off a ReLU's kink."""
    return halves(source, shape) + 0.125


def distinct(source: CaseRandom, shape: Shape) -> Array:
    """No two alike, so that a maximum or an order has no ties."""
    size = int(np.prod(shape))
    if source.small:
        sizes = np.outer(2.0 ** np.arange(-6, 2), 1 + np.arange(128) / 128).ravel()
        return source.random.permutation(np.concatenate([sizes, -sizes]))[:size].reshape(shape)
    return (source.random.permutation(size).reshape(shape) - size // 2 + 0.5) / 32768


def below(limit: int) -> Fill:
    """Integers that include the highest, which is the first to wrap."""

    def fill(source: CaseRandom, shape: Shape) -> Array:
        values = source.random.randint(limit, size=shape).astype("int32")
        values.flat[-1] = limit - 1
        return values

    return fill


def index(axis: int) -> Fill:
    """Positions along an axis of the case's first input."""
    return lambda source, shape: below(source.first[axis])(source, shape)
