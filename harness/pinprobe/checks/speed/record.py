"""What the harness adds to the events of `speed`."""

from dataclasses import dataclass

from pinprobe.worker.protocol import Event


@dataclass
class Timing(Event, tag="timing"):
    """One entry point in one set of processes. The sides' nth turns were taken back to back."""

    entry: str
    session: int
    first_call: float
    seconds: list[float]
    """Per step, for each turn."""
