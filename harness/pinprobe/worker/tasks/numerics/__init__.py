"""The `numerics` check: record outputs, gradients and updates, from the first step."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ... import workloads
from ...backends import backend
from ...backends.keras import draws
from ...loaded import Loaded, Training
from ...protocol import Request
from ...task import Task
from .events import Randomness
from .lockstep import Lockstep
from .recorder import Place, Recorder

STEPS = 10


@dataclass(frozen=True)
class RecordTensors(Request):
    budget: int
    """The most batches in an epoch of the untouched data."""
    batch_size: int | None = None
    repeats: int = 0
    """Do it this many times from weights that are moved by `nudge`. How far those runs land from
    the first shows how much of a difference is the workload's own randomness or rounding."""
    nudge: float = 0

    def run(self, task: Task) -> None:
        workloads.use(task, partial(self._check, task))

    def _check(self, task: Task, loaded: Loaded) -> None:
        recorder = Recorder(task)
        with loaded.watched(task), backend().random_ops() as drew:
            lockstep = None
            if isinstance(loaded, Training):
                lockstep = Lockstep(loaded, recorder, self.budget, self.batch_size)
            for repeat in range(self.repeats or 1):
                if self.repeats:
                    # Opposite nudges in turn: a value at a kink crosses it in one of the two.
                    recorder.begin_repeat(repeat, self.nudge * (-1) ** repeat, repeat // 2)
                lockstep.run() if lockstep else _call_steps(loaded, recorder)
        if lockstep:
            lockstep.report()
        else:
            task.emit(Randomness(None, bool(drew or loaded.drew), bool(drew or loaded.drew)))


def _call_steps(loaded: Loaded, recorder: Recorder) -> None:
    draws.start(recorder.nudge, recorder.pattern)
    recorder.task.progress("load")
    step = loaded.module.make_step()
    for number in range(1, STEPS + 1):
        recorder.task.progress("step", number)
        recorder.nest(Place("step", number, None, trained=number > 1), "output", "result", step())
