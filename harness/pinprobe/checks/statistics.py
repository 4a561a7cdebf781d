"""Estimates that a neighbour's burst of work, or one odd sample, doesn't move."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf, sqrt
from statistics import fmean, stdev

import numpy as np

CONFIDENCE = 0.99
"""High, since the timing looks at the interval many times before it stops."""
TRIM = 0.2


@dataclass(frozen=True)
class Ratio:
    log: float
    margin: float

    @property
    def value(self) -> float:
        return exp(self.log)

    @property
    def low(self) -> float:
        return exp(self.log - self.margin)

    @property
    def high(self) -> float:
        return exp(min(self.log + self.margin, 10))


def paired_ratio(ours: Sequence[float], theirs: Sequence[float]) -> Ratio:
    """The trimmed mean of neighbouring turns' log ratios, with Tukey and McLaughlin's interval."""
    from scipy.special import stdtrit  # slow to import, and only `speed` needs it

    count = min(len(ours), len(theirs))
    logs = np.sort(np.log(np.divide(ours[:count], theirs[:count])))
    cut = int(TRIM * count)
    kept = logs[cut : count - cut]
    if len(kept) < 3:
        return Ratio(float(kept.mean()), inf)
    error = np.clip(logs, kept[0], kept[-1]).std(ddof=1) * sqrt(count) / len(kept)
    return Ratio(float(kept.mean()), float(error * stdtrit(len(kept) - 1, (1 + CONFIDENCE) / 2)))


def pooled(ratios: Sequence[Ratio]) -> Ratio:
    """Of several sets of processes, each of which has a small bias of its own."""
    logs = [ratio.log for ratio in ratios]
    within = fmean(ratio.margin**2 for ratio in ratios)
    between = (2 * stdev(logs)) ** 2 if len(logs) > 1 else 0
    return Ratio(fmean(logs), sqrt(max(within, between) / len(ratios)))


def slope(x: Sequence[float], y: Sequence[float]) -> float:
    """Theil and Sen's: the median slope between any two points."""
    first, second = np.triu_indices(len(x), 1)
    xs, ys = np.asarray(x, float), np.asarray(y, float)
    return (
        float(np.median((ys[second] - ys[first]) / (xs[second] - xs[first]))) if len(x) > 1 else 0.0
    )
