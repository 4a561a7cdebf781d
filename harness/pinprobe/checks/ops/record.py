"""What the harness adds to the events of `ops`, and how large an error may be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pinprobe.model.record import Failure, Trace
from pinprobe.worker.backends.ops.events import OpDeviation, Probed
from pinprobe.worker.protocol import Event

TOLERANCES = {"float32": 1e-3, "float16": 2e-2, "bfloat16": 1.2e-1}
"""float32's leaves room for a GPU's fast math and for long sums. A half type's is 30 to 40 of
its roundings."""
TF32_TOLERANCE = 2e-2
"""TF32 rounds a product's inputs as float16 does."""
RANDOM_TOLERANCE = 0.03
"""Over 7 standard deviations of either statistic, at 65,537 draws."""
MOST_ENDS = 3


@dataclass
class Stopped(Event, tag="op-stopped"):
    """A probe that ended its process."""

    name: str
    trial: str
    """Its type, mode, direction and shapes, as words. Empty if it had not called the framework."""
    failure: Failure

    @property
    def dtype(self) -> str:
        return self.trial.partition(" ")[0]


def unusable_types(stops: Sequence[Stopped]) -> tuple[str, ...]:
    """The half types that have ended so many processes that the remaining probes go without them.

    Each such end costs an import, and loses what that probe had found in float32.
    """
    ends = Counter(stop.dtype for stop in stops)
    return tuple(half for half in ("float16", "bfloat16") if ends[half] >= MOST_ENDS)


def tolerance(deviation: OpDeviation, tf32: bool) -> float:
    if deviation.is_random:
        return RANDOM_TOLERANCE
    return TF32_TOLERANCE if tf32 and deviation.dtype == "float32" else TOLERANCES[deviation.dtype]


def failures(probe: Probed, tf32: bool) -> list[OpDeviation]:
    return [each for each in probe.gaps if not each.error <= tolerance(each, tf32)]


def uses_tf32(trace: Trace) -> bool:
    return bool(trace.runtime and trace.runtime.tf32)
