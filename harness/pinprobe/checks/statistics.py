"""Estimates that a neighbour's burst of work, or one odd sample, doesn't move."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf, sqrt
from statistics import fmean, stdev
from typing import Any

import numpy as np

CONFIDENCE = 0.99
"""High, since the timing looks at the interval many times before it stops."""
TRIM = 0.2
BLOCKS = 6


@dataclass(frozen=True)
class Ratio:
    log: float
    margin: float
    stalls: float = 0
    """How far the log of the total times is from this, by long turns that may yet be chance."""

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
    """Of the time that a user would wait.

    A neighbour's burst hits either side by chance, and is trimmed away. A stall that recurs on one
    side moves the total time the same way in every block of turns, and then the totals count.
    """
    count = min(len(ours), len(theirs))
    times = np.array([ours[:count], theirs[:count]])
    logs = np.log(times[0] / times[1])
    usual = _trimmed(np.sort(logs))
    if count < 2 * BLOCKS:
        return usual
    blocks = [np.divide(*block.sum(1)) for block in np.array_split(times, BLOCKS, axis=1)]
    total = float(np.log(np.divide(*times.sum(1))))
    margin = _student(BLOCKS - 1) * float(np.log(blocks).std(ddof=1)) / sqrt(BLOCKS)
    stalls = total - usual.log
    if abs(stalls) > max(margin, 0.01):
        return Ratio(total, margin)
    far = (logs - usual.log) * np.sign(stalls)
    one_sided = (far > 0.5).sum() >= 3 and not (far < -0.5).any()
    return Ratio(usual.log, max(usual.margin, abs(stalls) * one_sided), stalls)


def _student(degrees: int) -> float:
    from scipy.special import stdtrit  # slow to import, and only `speed` needs it

    return float(stdtrit(degrees, (1 + CONFIDENCE) / 2))


def _trimmed(logs: Any) -> Ratio:
    """The trimmed mean of sorted log ratios, with Tukey and McLaughlin's interval."""
    count = len(logs)
    cut = int(TRIM * count)
    kept = logs[cut : count - cut]
    if len(kept) < 3:
        return Ratio(float(kept.mean()), inf)
    error = np.clip(logs, kept[0], kept[-1]).std(ddof=1) * sqrt(count) / len(kept)
    return Ratio(float(kept.mean()), float(error * _student(len(kept) - 1)))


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
