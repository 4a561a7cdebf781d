"""What the harness adds to the events of `script`."""

from dataclasses import dataclass

from pinprobe.worker.protocol import Event


@dataclass
class Source(Event, tag="source"):
    file: str
    text: str
