"""What the harness adds to the events of `memory`."""

from dataclasses import dataclass, field

from pinprobe.worker.protocol import Event


@dataclass
class Samples(Event, tag="memory"):
    """Memory in bytes, after each of `steps`."""

    entry: str
    seconds: float = 0
    cpu_seconds: float = 0
    steps: list[int] = field(default_factory=list)
    process: list[int] = field(default_factory=list)
    """What the OS charges."""
    allocated: list[int] = field(default_factory=list)
    """What malloc and Python have handed out."""
    device: list[int] = field(default_factory=list)
    python_rate: float | None = None
    """Bytes a step that Python's tracing accounts for; measured only where memory grew."""
    machine_bytes: int = 0
    soak: bool = False
