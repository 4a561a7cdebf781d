"""What the harness adds to the events of `numerics`."""

from dataclasses import dataclass

from pinprobe.worker.protocol import Event


@dataclass
class Difference(Event, tag="difference"):
    """On a witness's trace: how far the pair's tensor is from this side's."""

    key: str
    error: float
    moments: float
    """Between their means and spreads, for random values."""
    spread: float | None = None
    """How far this side's own repeats were from it; None where none were needed."""
    moments_spread: float = 0
