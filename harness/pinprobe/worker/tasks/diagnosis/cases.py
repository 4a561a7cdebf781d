"""Run small scripts that define `measure()`, and keep what each one measures."""

from __future__ import annotations

import contextlib
import os
import time
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

from ...backends.recorded import Reading
from ...data import draws
from ...interface import backend
from ...protocol import Request
from ...task import Task, describe

_alive: list[dict[str, Any]] = []
"""Kept, so that a back end that caches by address can't take one case's tensor for another's."""


@dataclass(frozen=True)
class Script:
    source: str
    files: tuple[str, ...]
    """The workload's own values, in place of the first draws."""
    folder: str | None
    watched: bool
    """Whether to report the ops that it executes."""


@dataclass(frozen=True)
class RunCases(Request):
    preamble: str
    """Defines `draw`."""
    cases: tuple[Script, ...]
    nudge: float

    def run(self, task: Task) -> None:
        for number, case in enumerate(self.cases):
            task.progress("case", number)
            started, reading = time.monotonic(), Reading(0)
            try:
                self._read(task, case, f"case_{number}.py", reading)
            except Exception as error:
                reading.raised = describe(error)[:4000]
            reading.seconds = time.monotonic() - started
            task.emit(reading)

    def _read(self, task: Task, case: Script, name: str, reading: Reading) -> None:
        os.chdir(case.folder or task.folder)
        path = task.folder / name
        path.write_text(case.source, encoding="utf-8")  # AutoGraph reads the source from its file.
        scope: dict[str, Any] = {"__name__": "case", "__file__": str(path)}
        _alive.append(scope)
        exec(self.preamble, scope)
        scope["draw"] = _supplied(scope["draw"], list(case.files), self.nudge)
        exec(compile(case.source, str(path), "exec", dont_inherit=True), scope)
        with backend().executed() if case.watched else contextlib.nullcontext([]) as reading.ops:
            measured = scope["measure"]()
        for key, value in measured.items():
            reading.files[key] = task.save(np.asarray(value).astype("float64"))


def _supplied(draw: Callable[..., Any], files: list[str], nudge: float) -> Callable[..., Any]:
    def supply(*args: Any) -> Any:
        value = draw(*args)
        value = np.load(files.pop(0)).astype(value.dtype) if files else value
        return draws.nudged(value, nudge, len(files))

    return supply
