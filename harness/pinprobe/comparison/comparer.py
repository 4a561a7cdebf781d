"""Measure how far one run's values are from a witness's, and the witness's from its own reruns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pinprobe.worker.observations import Observation, Observations, Value
from pinprobe.worker.reference import distance

BY_RMS = {"update", "adopted"}
"""Rounding flips single elements of these: Adam makes a full step of a gradient near zero."""


class Distance(NamedTuple):
    """Both are shares of the witness's size. A new NaN or another shape makes them infinite."""

    error: float = 0
    """Between the elements."""
    moments: float = 0
    """Between the means and the spreads."""

    def widest(self, other: "Distance") -> "Distance":
        return Distance(max(self.error, other.error), max(self.moments, other.moments))


@dataclass(frozen=True)
class Deviation:
    """One value that both runs have."""

    observation: Observation
    ours: Value
    theirs: Value
    distance: Distance
    spread: Distance | None
    """How far the witness's own reruns were from it here; None where none had this value."""
    widest_spread: Distance
    """The same, at any event of this line: a ReLU or a prediction may flip at any of them."""


def same_shape(ours: Value, theirs: Value) -> bool:
    """Return whether two values can be compared. One number is the same in any shape."""
    return ours.shape == theirs.shape or ours.elements.size == theirs.elements.size == 1


def measure(ours: Value, theirs: Value) -> Distance:
    """Return how far a value is from the witness's, leaving out what isn't finite there."""
    if not same_shape(ours, theirs):
        return Distance(distance.INFINITE, distance.INFINITE)
    got, want = ours.elements, theirs.elements
    if ours.columns is None and np.array_equal(got, want, equal_nan=True):
        return Distance()
    if theirs.rounding and got.shape == want.shape:
        with np.errstate(invalid="ignore"):
            got = np.where(np.abs(got - want) <= theirs.rounding, want, got)
    by_rms = bool(BY_RMS & {ours.role, theirs.role})
    error = (distance.overall if by_rms else distance.worst)(got, want, theirs.floor)
    if ours.columns is not None and theirs.columns is not None:
        error = max(error, _between_columns(ours, theirs, by_rms))
    return Distance(error, distance.moments(got, want, theirs.floor))


def _between_columns(ours: Value, theirs: Value, by_rms: bool) -> float:
    """Return the least error that the whole arrays must have, to give these totals."""
    if (ours.columns[0] > theirs.columns[0]).any():
        return distance.INFINITE
    alike = ours.columns[0] == theirs.columns[0]
    got, want = ours.columns[1:, alike], theirs.columns[1:, alike]
    if not want.size:
        return 0
    apart = np.maximum(np.abs(got - want).max(0) - theirs.rounding, 0)
    if by_rms:
        return distance.rms(apart) / max(distance.rms(want[1]), theirs.floor)
    largest = np.abs(theirs.elements[np.isfinite(theirs.elements)]).max(initial=theirs.floor)
    return float(apart.max() / max(largest, want[1].max()))


def matched(ours: Observations, theirs: Observations) -> Iterator[tuple[Observation, Value, Value]]:
    """Yield each of our values that the other run has too, with the other's."""
    for key, observation in ours.items():
        others = {value.name: value for value in theirs[key].values} if key in theirs else {}
        for value in observation.values:
            if value.name in others:
                yield observation, value, others[value.name]


class Noise:
    """How far a witness's reruns, from weights nudged by a rounding error, are from the witness."""

    def __init__(
        self, witness: Observations | None = None, reruns: Sequence[Observations] = ()
    ) -> None:
        self._here: dict[tuple[str, str], Distance] = {}
        self._series: defaultdict[tuple[object, ...], Distance] = defaultdict(Distance)
        witness = witness or {}
        for rerun in reruns:
            for observation, value, first in matched(rerun, witness):
                found, series = measure(value, first), _series(observation, value)
                place = observation.key, value.name
                self._here[place] = found.widest(self._here.get(place, found))
                self._series[series] = found.widest(self._series[series])

    def here(self, observation: Observation, value: Value) -> Distance | None:
        return self._here.get((observation.key, value.name))

    def anywhere(self, observation: Observation, value: Value) -> Distance:
        return self._series[_series(observation, value)]


def _series(observation: Observation, value: Value) -> tuple[object, ...]:
    return observation.file, observation.line, value.role, value.name, min(observation.drift, 2)


def compare(ours: Observations, theirs: Observations, noise: Noise) -> list[Deviation]:
    """Return a deviation for each value that both runs have, in our run's order."""
    return [
        Deviation(
            observation,
            value,
            other,
            measure(value, other),
            noise.here(observation, value),
            noise.anywhere(observation, value),
        )
        for observation, value, other in matched(ours, theirs)
    ]
