"""The `numerics` check: record outputs, gradients and updates, from the first step."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ... import workloads
from ...compared import Compared, report_instruments
from ...data import draws
from ...interface import backend
from ...loaded import Loaded, LoadedModel
from ...protocol import Gap, Note
from ...task import Task
from .events import Randomness
from .lockstep import Lockstep
from .recorder import EntryCall, Recorder

STEPS = 10


@dataclass(frozen=True)
class RecordTensors(Compared):
    budget: int = 64
    """The most batches in an epoch of the untouched data."""
    batch_size: int | None = None
    repeats: tuple[int, ...] = ()
    """Do it once for each, from weights that are moved by `nudge`. How far those runs land from
    the first shows how much of a difference is the workload's own rounding."""
    nudge: float = 0

    def measure(self, task: Task) -> None:
        if len(self.repeats) == 1:
            # A step's model may be built as the file is loaded, so each has its own worker.
            draws.settings.nudge, draws.settings.pattern = self._nudge(self.repeats[0])
        workloads.use(task, partial(self._check, task))

    def _nudge(self, repeat: int) -> tuple[float, int]:
        """Opposite nudges in turn: a value at a kink crosses it in one of the two."""
        return self.nudge * (-1) ** repeat, repeat // 2

    def _check(self, task: Task, loaded: Loaded) -> None:
        recorder = Recorder(task)
        with loaded.watched(task), backend().random_ops() as drew:
            lockstep = None
            if isinstance(loaded, LoadedModel):
                lockstep = Lockstep(loaded, recorder, self.budget, self.batch_size, self.brief)
            for repeat in self.repeats or [None]:
                if repeat is not None:
                    recorder.begin_repeat(repeat, *self._nudge(repeat))
                lockstep.run() if lockstep else _call_steps(loaded, recorder)
        unshared = sorted(drew | loaded.drew)
        task.emit(
            lockstep.randomness() if lockstep else Randomness(None, bool(unshared), bool(unshared))
        )
        if unshared:
            task.emit(Gap("draws-differ", {"names": unshared}))
        if recorder.limits:
            task.emit(
                Note(f"The float64 reference doesn't cover {', '.join(sorted(recorder.limits))}.")
            )
        if not self.repeats:
            recorder.patterns()
            report_instruments(task)


def _call_steps(loaded: Loaded, recorder: Recorder) -> None:
    recorder.task.progress("load")
    step = loaded.module.make_step()
    for number in range(1, STEPS + 1):
        recorder.task.progress("step", number)
        recorder.nest(
            EntryCall("step", number, None, trained=number > 1), "output", "result", step()
        )
