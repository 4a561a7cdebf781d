"""The base of the requests whose results are held against another side's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from .backends.keras import conventions
from .data import draws, patterns
from .instrument import patches
from .interface import backend
from .protocol import REPEATED_ROWS, Gap, Request, WorkloadFile
from .task import Task


@dataclass(frozen=True)
class Compared(Request):
    aligned: tuple[str, ...] = ()
    """The conventions in which the sides are made alike."""
    in_place: bool = False
    """Whether the model's training step is the only graph that applies its gradients. Tracing that
    anew then makes them dense, and no other worker is needed."""
    brief: bool = False
    """Whether fewer batch sizes will do."""

    def worker_label(self) -> str:
        return " ".join(n for n in self.aligned if not (self.in_place and n == REPEATED_ROWS))

    def can_follow(self, earlier: Sequence[Request], workload: WorkloadFile) -> bool:
        """A step keeps its state, and a user's timed functions keep their real samplers."""
        if workload.form == "step":
            return not earlier
        return workload.builtin or all(
            isinstance(r, Compared) or type(r) is Request for r in earlier
        )

    def run(self, task: Task) -> None:
        conventions.aligned = set(self.aligned)
        conventions.workload = task.workload.path
        draws.settings.sharing = True
        patterns.seen.watching = not task.workload.builtin
        backend().tune_input(False)
        self.measure(task)

    def measure(self, task: Task) -> None:
        raise NotImplementedError


def report_instruments(task: Task) -> None:
    """Emit the conventions that this side follows, and a gap for what its hooks couldn't see."""
    if patterns.seen.unseen:
        task.emit(Gap("draws-not-watched", {"places": patterns.seen.unseen}))
    for target, purpose in patches.missing.items():
        task.emit(Gap("patch-missing", {"target": target, "purpose": purpose}))
    for convention in conventions.measure():
        task.emit(convention)
