"""The `ops` check: run each probe of the table, and say how far it was from right."""

from __future__ import annotations

import difflib
from dataclasses import dataclass

from ..backends.ops.recorder import ProbeRecorder
from ..interface import backend, is_without_keras
from ..protocol import Placement, Request, Skipped
from ..task import Task, Unusable


@dataclass(frozen=True)
class RunProbes(Request):
    only: tuple[str, ...] = ()
    """Default: all."""
    skip: tuple[str, ...] = ()
    skip_types: tuple[str, ...] = ()
    brief: bool = False
    """Whether each probe does less, unless the worker turns out to have a device."""

    def worker_label(self) -> str:
        return "ops"  # A probe may crash, and would take a traced workload with it.

    def run(self, task: Task) -> None:
        if is_without_keras():
            task.emit(Skipped("The probes are written in Keras, which this pair doesn't have."))
            return
        from ..backends.ops.probes import probes  # The harness has no use for the table.

        table = probes()
        unknown = [name for name in self.only if name not in table]
        if unknown:
            nearest = ", ".join(difflib.get_close_matches(unknown[0], table, cutoff=0))
            raise Unusable(f"there is no probe named {unknown[0]!r}; the nearest are {nearest}")
        is_brief = self.brief and not backend().runtime().accelerated
        seen: set[tuple[str, str]] = set()
        for name in (name for name in self.only or table if name not in self.skip):
            task.progress(name)
            recorder = ProbeRecorder(task, name, self.skip_types, is_brief)
            table[name](recorder)
            task.emit(recorder.probed)
            # Not left to the end, which a crash would lose. The harness merges these into one.
            task.emit(Placement([op for key, op in recorder.executed.items() if key not in seen]))
            seen.update(recorder.executed)
