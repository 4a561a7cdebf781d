"""What the harness adds to the events of `convergence`."""

from dataclasses import dataclass

from pinprobe.worker.protocol import Event


@dataclass
class Rerun(Event, tag="rerun"):
    """A witness's losses from initial weights that were moved by a rounding error."""

    batch: int
    losses: list[float]
