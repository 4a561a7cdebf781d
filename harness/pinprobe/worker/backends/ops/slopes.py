"""Check a gradient without a hand-written derivative."""

from __future__ import annotations

from typing import Callable

import numpy as np

from ...reference import distance
from .inputs import Array, CaseRandom

DIRECTIONS = 3
STEP = 1e-7


class Slopes:
    """The reference's derivatives along random directions of one input, by finite differences.

    A gradient's error along a random direction is about the length of its error vector, so a
    few directions are enough.
    """

    def __init__(
        self, loss: Callable[[Array], float], at: Array, value: float, source: CaseRandom
    ) -> None:
        self.directions = [source.noise(at.shape) for _ in range(DIRECTIONS)]
        self.slopes = np.array([(loss(at + STEP * d) - value) / STEP for d in self.directions])

    def error(self, gradient: Array) -> float:
        if gradient.shape != self.directions[0].shape or not np.isfinite(gradient).all():
            return float("inf")
        along = np.array([np.sum(gradient * direction) for direction in self.directions])
        steepest = float(np.abs(self.slopes).max())
        length = max(float(np.sqrt(np.sum(np.square(gradient)))), steepest)
        scale = distance.typical(length if steepest > 1e-6 else 0, gradient.size)
        return float(np.abs(along - self.slopes).max() / scale)
