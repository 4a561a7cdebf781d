"""The `script` check: run all of a script, shortened, and keep what each of its lines gives.

One side leads. The others load its weights and results after each event, so that rounding can't
grow, and every event is judged on its own.
"""

from __future__ import annotations

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path

from ... import loops, milestones, script, workloads
from ...compared import Compared, report_instruments
from ...data import draws
from ...interface import backend
from ...protocol import Described, Placement, Spent
from ...task import Task
from . import calls, inputs, leaving
from .follower import Follower
from .journal import Journal
from .shortening import Shortening


@dataclass(frozen=True)
class FollowScript(Compared):
    leader: str | None = None
    """The folder of the run to follow."""
    keep_epochs: bool = False
    """Cut only the steps within an epoch, for a script that counts on the rest."""
    own_results: bool = False
    """Take only the leader's weights, for a script that holds its results against each other."""
    nudge: float = 0
    budget: float = 0
    """For a run that is recorded, its share of the recording's bytes."""
    notes_inputs: bool = False

    def worker_label(self) -> str:
        return f"script {self.nudge}"

    def measure(self, task: Task) -> None:
        task.emit(Spent())
        draws.settings.nudge = self.nudge
        workloads.prepare(task)
        journal = Journal(task.folder, Path(self.leader) if self.leader else None, self.budget)
        shortening = Shortening(task, journal, self.keep_epochs)
        with contextlib.ExitStack() as stack:
            watch = stack.enter_context(leaving.watched(task))
            if self.notes_inputs and not self.nudge:
                stack.callback(inputs.write, task)
            stack.callback(report_instruments, task)
            stack.callback(lambda: task.emit(Placement(ops)))
            ops = stack.enter_context(backend().executed())
            drew = stack.enter_context(backend().random_ops())
            follower = Follower(task, journal, shortening, drew, self.own_results)
            stack.callback(lambda: task.emit(Described(**follower.described)))
            loops.install(shortening)
            milestones.imported.then(lambda: _install(follower))
            task.progress("script", 0)
            try:
                watch.exited(script.run(task.workload))
            finally:
                follower.stop()


def _install(follower: Follower) -> None:
    if backend().keras is not None:
        calls.install(follower)
    elif "torch" in sys.modules:
        from .pytorch import PyTorch

        listener = PyTorch(follower)
        backend().listen(listener)
        follower.endings.append(listener.finish)
