"""Hold two runs' journals against each other, line by line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pinprobe.checks.script.record import Apart, Line, Reached
from pinprobe.checks.tolerances import SPREADS, Tolerance
from pinprobe.support.privacy import scrub
from pinprobe.worker.reference import distance
from pinprobe.worker.tasks.script import journal
from pinprobe.worker.tasks.script.journal import Moment, Value

EXACT = {"count": 0.0, "rate": 1e-4}
SIZE = 8e-3
"""How far the size of an update may be off. Sign flips and rounding leave it alone."""
RECURS = 3
"""A difference at fewer of a line's events may be a flip that the reruns had at others."""
MUST_BE_FINITE = ("loss", "output", "update")
Journal = dict[str, tuple[Moment, dict[str, Any]]]


def load(folder: Path) -> Journal:
    return {moment.key: (moment, arrays) for moment, arrays in journal.read(folder)}


def reached(run: Journal) -> list[Reached]:
    lines: dict[tuple[str, int], Reached] = {}
    for moment, arrays in run.values():
        line = lines.setdefault(
            (moment.file, moment.line), Reached(moment.file, moment.line, moment.call, 0, 0)
        )
        line.events, line.values = line.events + 1, line.values + len(arrays)
        for value in (value for value in moment.values if value.role in MUST_BE_FINITE):
            if not line.unfinite and np.isnan(arrays[value.name]).any():
                line.unfinite = f"{moment.stage.strip()}\n{value.label}"
    return list(lines.values())


def _errors(ours: Journal, theirs: Journal) -> Iterator[tuple[Moment, Value, Value, bool, float]]:
    """Each value with the other's, whether the error is of an update's size, and the error."""
    for key, (moment, arrays) in ours.items():
        other, wanted = theirs.get(key, (None, {}))
        others = {value.name: value for value in other.values} if other else {}
        for value in moment.values:
            if (their := others.get(value.name)) is None:
                continue
            got, want = arrays[value.name], wanted[value.name]
            if value.shape != their.shape and (got.size != 1 or want.size != 1):
                yield moment, value, their, False, distance.INFINITE
            elif np.array_equal(got, want, equal_nan=True):
                yield moment, value, their, False, 0.0
            elif "update" in (value.role, their.role):
                yield moment, value, their, True, distance.moments(got, want, their.floor)
                yield moment, value, their, False, distance.overall(got, want, their.floor)
            else:
                near = np.where(np.abs(got - want) <= their.rounding, want, got)
                yield moment, value, their, False, distance.worst(near, want, their.floor)


class Spreads:
    """How far the leader's reruns, from nudged weights, are from the leader."""

    def __init__(self, leader: Journal, reruns: Sequence[Journal]) -> None:
        self._own: defaultdict[tuple[str, str, bool], float] = defaultdict(float)
        self._series: defaultdict[tuple[str, int, str, bool], float] = defaultdict(float)
        self._texts: set[str] = set()
        for rerun in reruns:
            for moment, value, _, size, error in _errors(rerun, leader):
                own, series = (moment.key, value.name, size), _series(moment, value, size)
                self._own[own] = max(self._own[own], error)
                self._series[series] = max(self._series[series], error)
            self._texts |= {
                k for k in leader if k not in rerun or rerun[k][0].text != leader[k][0].text
            }

    def here(self, moment: Moment, value: Value, size: bool) -> float:
        return self._own[moment.key, value.name, size]

    def anywhere(self, moment: Moment, value: Value, size: bool) -> float:
        """The largest jump of this value at this line, as when a ReLU or a prediction flips."""
        return self._series[_series(moment, value, size)]

    def is_steady(self, moment: Moment) -> bool:
        return moment.key not in self._texts


def _series(moment: Moment, value: Value, size: bool) -> tuple[str, int, str, bool]:
    return moment.file, moment.line, f"{value.role} {value.name} {min(moment.drift, 2)}", size


def _tolerance(moment: Moment, value: Value, size: bool, tolerance: Tolerance) -> float:
    if value.role in EXACT:
        return EXACT[value.role]
    if size:
        return SIZE * max(1, moment.drift)
    if value.role in ("update", "state", "printed") or moment.drift > 2:
        return tolerance.trained * (2 if value.role == "update" else 1)
    return tolerance.fixed * (3 if moment.drift or "epoch" in moment.stage else 1)


def compare(ours: Journal, theirs: Journal, spreads: Spreads, tolerance: Tolerance) -> list[Line]:
    lines: dict[tuple[str, int], Line] = {}
    for key in (key for key in ours if key in theirs):
        moment, other = ours[key][0], theirs[key][0]
        line = lines.setdefault(
            (moment.file, moment.line), Line(moment.file, moment.line, moment.call)
        )
        if moment.text != other.text and not line.texts and spreads.is_steady(moment):
            line.texts = [scrub(moment.text), scrub(other.text)]
    errors = list(_errors(ours, theirs))
    beyond: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    for moment, value, _, size, error in errors:
        allowed = _tolerance(moment, value, size, tolerance)
        if not error <= allowed + SPREADS * spreads.here(moment, value, size):
            beyond[moment.file, moment.line].add(moment.key)
    orders = {key: number for number, key in enumerate(ours)}
    for moment, value, their, size, error in errors:
        order = orders[moment.key]
        line = lines[moment.file, moment.line]
        label = f"the size of {value.label}" if size else value.label
        apart = Apart(
            order,
            moment.stage.strip(),
            label,
            value.role,
            error,
            _tolerance(moment, value, size, tolerance),
        )
        apart.spread = spreads.here(moment, value, size)
        apart.may_follow = value.role == "printed" or (moment.drift > 0 and value.role != "update")
        if apart.wrong and len(beyond[moment.file, moment.line]) < RECURS:
            apart.spread = spreads.anywhere(moment, value, size)
        unshared = moment.unshared and value.role not in (*EXACT, "data")
        if unshared or (apart.useless and not apart.wrong):
            line.loose += not size
            line.loose_labels += [label] * (
                label not in line.loose_labels and len(line.loose_labels) < 4 and not size
            )
            continue
        line.compared += not size
        if error and (not line.kept or _rank(apart) > _rank(line.kept[0])):
            got, want = ours[moment.key][1][value.name], theirs[moment.key][1][value.name]
            if value.shape != their.shape:
                apart.shapes = [value.shape, their.shape]
            elif size:
                name, apart.ours, apart.theirs = _furthest_moment(got, want)
                apart.label = f"the {name} of {value.label}"
            else:
                far = np.argmax(np.nan_to_num(np.abs(got - want), nan=np.inf))
                apart.ours, apart.theirs = float(got[far]), float(want[far])
                apart.label += "" if got.size == 1 else ", where it is furthest off,"
            line.kept, line.call = [apart], moment.call
    return list(lines.values())


def _furthest_moment(got: Any, want: Any) -> tuple[str, float, float]:
    """Adam's steps have one size whatever their direction, so it may be the mean that differs."""
    sizes = "size", float(np.sqrt(np.mean(got**2))), float(np.sqrt(np.mean(want**2)))
    means = "mean", float(np.mean(got)), float(np.mean(want))
    return max(sizes, means, key=lambda each: abs(each[1] - each[2]))


def _rank(apart: Apart) -> tuple[int, float]:
    """Any wrong value outranks a later one, but one output's share of the loss is only a note."""
    if apart.wrong:
        return 1 + (apart.role != "part"), -apart.order
    return 0, apart.error / max(apart.allowed, 1e-12)
