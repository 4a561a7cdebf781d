"""Hold a pair's tensors against the reference, or against another side's."""

from collections import defaultdict
from dataclasses import dataclass
from math import isclose, prod
from statistics import pstdev

from pinprobe.checks.numerics.record import Difference
from pinprobe.checks.tolerances import RANDOM, SPREADS, tolerance, widest
from pinprobe.model.record import Trace
from pinprobe.worker.protocol import Described
from pinprobe.worker.tasks.numerics.events import Randomness, Tensor


@dataclass(frozen=True)
class Measure:
    tensor: Tensor
    against: str
    error: float
    allowed: float
    right: float | None = None

    @property
    def wrong(self) -> bool:
        return not self.error <= self.allowed


def own_measures(trace: Trace) -> list[Measure]:
    """What one side can tell about itself."""
    allowed = tolerance(trace)
    return [
        Measure(tensor, check.against, check.error, allowed.within(tensor, check), check.value)
        for tensor in trace.of(Tensor)
        for check in tensor.checks
        if check.slack < float("inf")
    ]


def has_reference(tensor: Tensor) -> bool:
    return any(check.against == "reference" for check in tensor.checks)


def _is_part(tensor: Tensor) -> bool:
    return tensor.role == "metric" and tensor.name.endswith("_loss")


def _parts_add_up(tensors: list[Tensor]) -> bool:
    first = [t for t in tensors if t.entry == "evaluate" and t.own and t.value is not None]
    total = next((t.value for t in first if t.role == "loss"), None)
    return isclose(sum(t.value or 0 for t in first if _is_part(t)), total or 0, rel_tol=1e-3)


class Witness:
    """The control or the baseline, and how closely the pair can be held to it."""

    def __init__(self, side: str, trace: Trace, subject: Trace) -> None:
        self.side = side
        self.tensors = {tensor.key: tensor for tensor in trace.of(Tensor)}
        self._ours = subject.of(Tensor)
        self._differences = {d.key: d for d in trace.of(Difference)}
        self._tolerance = widest(trace, subject)
        self._random = trace.one(Randomness) or Randomness()
        ours = subject.one(Randomness) or self._random
        # Adaptive optimizers may square a sparse gradient before or after summing it.
        self._other_updates = ours.sums_duplicates != self._random.sums_duplicates
        self._other_parts = _parts_add_up(self._ours) != _parts_add_up(list(self.tensors.values()))
        self.unlike = self._unlike(subject.one(Described), trace.one(Described))
        self._spreads: defaultdict[tuple[str, str], float] = defaultdict(float)
        for key, difference in self._differences.items():
            series = self.tensors[key].entry, self.tensors[key].name
            self._spreads[series] = max(self._spreads[series], difference.moments_spread)

    def measures(self) -> list[Measure]:
        """The reference outranks a witness, so what it covers is left out."""
        found = (self._measure(t) for t in self._ours if not has_reference(t))
        return [measure for measure in found if measure]

    def _unlike(self, ours: Described | None, theirs: Described | None) -> str | None:
        """Why the two can't be held in lockstep, if their starts honestly differ."""
        if ours and theirs and ours.data != theirs.data:
            return "it had other data"
        weights = [t for t in self._ours if t.role == "weight"]
        shapes = [t.shape for t in self.tensors.values() if t.role == "weight"]
        if weights and shapes and [t.shape for t in weights] != shapes:
            return "its model holds other weights"
        for tensor in self._ours:
            difference = self._differences.get(tensor.key)
            if tensor.role in ("data", "weight") and difference and difference.error > 1e-4:
                unsteady = (difference.spread or 0) > 1e-4
                if tensor.drawn or unsteady or self._random.data == "values":
                    return (
                        f"its {'data' if tensor.role == 'data' else 'weights'} are drawn at random"
                    )
        return None

    def _measure(self, tensor: Tensor) -> Measure | None:
        difference, theirs = self._differences.get(tensor.key), self.tensors.get(tensor.key)
        if difference is None or theirs is None or not theirs.finite:
            return None
        # Releases report one output's share of the loss with or without its weight, and average
        # it over batches or over examples. Neither changes what is learnt.
        if _is_part(tensor) and (tensor.batch is None or self._other_parts):
            return None
        allowed = self._tolerance.of(tensor) + SPREADS * (difference.spread or 0)
        exact = Measure(tensor, self.side, difference.error, allowed, theirs.value)
        if not self._is_random(tensor):
            return exact
        whole_data = tensor.batch is None and tensor.role in ("loss", "metric", "output")
        if not whole_data or self.unlike == "it had other data":
            return None  # One batch of random values says next to nothing.
        if not exact.wrong and difference.spread is None:
            return exact
        spread = max(self._spreads[tensor.entry, tensor.name], self._wander(tensor))
        chance = 0 if tensor.value is not None else 1 / prod(tensor.shape or [1]) ** 0.5
        allowed = (3 if self.unlike else 1) * RANDOM + (SPREADS + 1) * max(spread, chance)
        return Measure(tensor, self.side, difference.moments, allowed, theirs.value)

    def _is_random(self, tensor: Tensor) -> bool:
        if self.unlike or tensor.role in ("data", "weight"):
            return bool(self.unlike)
        in_data_order = tensor.batch is None and tensor.trained and tensor.entry != "step"
        shuffled = self._random.data == "order" and in_data_order
        augmented = self._random.data == "values" and tensor.batch is None
        learnt = tensor.training or tensor.trained
        return (
            self._random.inference
            or shuffled
            or augmented
            or (self._random.training and learnt)
            or (self._other_updates and tensor.trained)
        )

    def _wander(self, tensor: Tensor) -> float:
        """A step that seeds itself repeats exactly, so its noise shows only from call to call."""
        series = [t for t in self.tensors.values() if (t.entry, t.name) == ("step", tensor.name)]
        values = [t.value for t in series if t.value is not None and t.finite]
        here = abs(self.tensors[tensor.key].value or 0)
        return pstdev(values) / max(here, tensor.floor) if len(values) > 1 else 0
