"""Events that any check may send."""

from pinprobe.model.base import Model
from pinprobe.model.record import Event


class ExecutedOp(Model):
    op: str
    device: str
    plugin: bool
    added: bool = False
    """Whether TensorFlow has no kernel of its own for this op type, on any device."""


class Placement(Event):
    tag = "placement"
    ops: list[ExecutedOp]


class Described(Event):
    """The workload, as the probe found it."""

    tag = "workload"
    optimizer: str | None = None
    precision: str = "float32"
    batch_size: int | None = None
    data: str | None = None
    recurrent: bool = False
    shrunken: bool = False


class Note(Event):
    tag = "note"
    text: str


class Skipped(Event):
    """The check doesn't apply to this workload."""

    tag = "skipped"
    reason: str
