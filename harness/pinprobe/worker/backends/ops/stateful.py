"""Probes of what changes from call to call: updates, random draws and whole Keras models."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Callable, Sequence, Union

import numpy as np

from ...interface import backend
from ...reference import distance
from .cases import Op, draw, to_array
from .events import OpTrial
from .inputs import Array
from .recorder import MODES, TYPES, ProbeRecorder

STEPS = 3
DRAWS = 65537
_POINTS = np.arange(-4, 12, 1 / 16) + 1 / 1024


def _in_mode(mode: str, function: Callable[..., Any]) -> Callable[..., Any]:
    return backend().compiled(function) if mode == "graph" else function


@dataclass
class Update:
    """A few steps of an optimizer, in float32, which mixed precision also keeps its weights in."""

    name: str
    call: Any
    """Takes the variables, and returns the function that applies their gradients."""
    reference: Callable[[Array, list[Array]], Array]
    """The weights after all steps, from the first weights and each step's gradient."""
    shapes: str = "1 3x17 65537"
    modes: Sequence[str] = MODES

    def run(self, recorder: ProbeRecorder) -> None:
        weights, *steps = [draw(f"{self.name}{n}", self.shapes, ())[1] for n in range(STEPS + 1)]
        wanted = [self.reference(w, list(each)) for w, each in zip(weights, zip(*steps))]
        for mode in self.modes:
            trial = OpTrial("float32", mode, "update", self.shapes)
            with recorder.attempt(trial), recorder.watch("float32"):
                variables = [backend().variable(array.astype("float32")) for array in weights]
                apply = _in_mode(mode, self.call(variables))
                for gradients in steps:
                    apply([backend().to_tensor(array.astype("float32")) for array in gradients])
                for shape, variable, first, want in zip(
                    self.shapes.split(), variables, weights, wanted
                ):
                    error = distance.elementwise(to_array(variable) - first, want - first)
                    recorder.record(replace(trial, shape=shape), error)


@dataclass
class Draw:
    """A random op: it must follow its distribution, and two calls must be unrelated."""

    name: str
    call: Any
    """Takes a count and a type."""
    cdf: Callable[[Array], Array]
    types: Sequence[str] = TYPES
    repeats: bool = False
    """For a stateless op, whose calls must be equal instead."""
    modes: Sequence[str] = MODES
    as_count: Callable[[int], Any] = int
    """Makes the count that `call` is given. As a tensor, one graph serves every count."""

    def run(self, recorder: ProbeRecorder) -> None:
        for dtype in recorder.wanted(self.types):
            for mode in self.modes:
                trial = OpTrial(dtype, mode, "distribution", str(DRAWS))
                with recorder.attempt(trial), recorder.watch(dtype):
                    self._measure(recorder, trial)

    def _measure(self, recorder: ProbeRecorder, trial: OpTrial) -> None:
        call = _in_mode(trial.mode, lambda count: self.call(count, trial.dtype))
        for count in (DRAWS, 257):
            first, second = (to_array(call(self.as_count(count))).ravel() for _ in range(2))
            again = replace(trial, direction="repetition", shape=str(count))
            recorder.record(again, float(np.array_equal(first, second) != self.repeats))
            if count == DRAWS:
                recorder.record(trial, self._misfit(first))
                recorder.record(again, 0 if self.repeats else _correlation(first, second))

    def _misfit(self, values: Array) -> float:
        """The Kolmogorov-Smirnov distance, at points that no discrete distribution lands on."""
        if values.size != DRAWS or not np.isfinite(values).all():
            return float("inf")
        shares = np.searchsorted(np.sort(values), _POINTS) / values.size
        return float(np.abs(shares - self.cdf(_POINTS)).max())


def _correlation(first: Array, second: Array) -> float:
    a, b = (values - np.mean(values, dtype="float64") for values in (first, second))
    spread = float(a.std() * b.std())
    return abs(float(np.mean(a * b))) / spread if spread > 0 else 1.0


@dataclass
class Feature:
    """Several steps that make their own graph, such as Keras's `fit`. Both sides return a list."""

    name: str
    call: Any
    reference: Callable[..., Sequence[Any]]
    shapes: str
    fills: Sequence[Any] = ()
    direction: str = "forward"

    def run(self, recorder: ProbeRecorder) -> None:
        arrays = draw(self.name, self.shapes, self.fills)[1]
        wanted = self.reference(*arrays)
        trial = OpTrial("float32", "graph", self.direction, self.shapes)
        with recorder.attempt(trial), recorder.watch("float32"):
            results = self.call(*(array.astype("float32") for array in arrays))
            for got, want in zip(results, wanted):
                recorder.record(trial, distance.elementwise(np.asarray(got), want))


Probe = Union[Op, Update, Draw, Feature]
