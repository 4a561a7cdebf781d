import os
from dataclasses import dataclass

from pinprobe.worker.interface import backend
from pinprobe.worker.protocol import Event, Request


@dataclass
class Total(Event, tag="total"):
    value: float


@dataclass(frozen=True)
class AddUp(Request):
    count: int

    def run(self, task):
        ones = backend().to_tensor([1.0] * (self.count + int(os.environ.get("MORE", 0))))
        task.emit(Total(float(backend().to_array(ones).sum())))
