"""What the harness adds to the events of `replicas`."""

from dataclasses import dataclass

from pinprobe.worker.protocol import Event


@dataclass
class Mismatch(Event, tag="replica_mismatch"):
    """Many replicas against one device, at equal global batch."""

    name: str
    error: float
    many: float | None = None
    one: float | None = None


@dataclass
class Untested(Event, tag="replicas_untested"):
    """Our own set-up of logical devices failed, which says nothing about the pair."""
