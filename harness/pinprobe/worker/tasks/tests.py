"""The `tests` check: run the project's tests with pytest, and report how each one ends."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from dataclasses import dataclass, field
from typing import Any

from .. import sites
from ..protocol import Event, Request, Spent
from ..task import Task, Unusable, describe

USAGE_ERROR = 4
"""pytest's exit status for bad arguments, and for a conftest.py that it can't import."""


@dataclass
class Tested(Event, tag="tested"):
    """How a test ended, or that a file of tests could not be collected."""

    name: str
    outcome: str
    """`passed`, `failed` or `skipped`."""
    error: str = ""
    places: list[tuple[str, int]] = field(default_factory=list)
    """The user's own lines in the traceback, outermost first."""


@dataclass(frozen=True)
class RunTests(Request):
    def worker_label(self) -> str:
        return "tests"

    def run(self, task: Task) -> None:
        task.emit(Spent())
        task.progress("load")
        os.chdir(task.workload.folder)
        sys.path.insert(0, task.workload.folder)
        sys.argv = ["pytest", *task.workload.args]
        sites.add_workload(task.workload.path)
        recorder = _Recorder(task)
        status = importlib.import_module("pytest").main(sys.argv[1:], plugins=[recorder])
        if status == USAGE_ERROR and recorder.conftest_error:
            raise recorder.conftest_error
        if status == USAGE_ERROR:
            raise Unusable("pytest refuses its arguments or its settings. Its log says why.")


class _Recorder:
    """A plugin of pytest's."""

    def __init__(self, task: Task) -> None:
        self._task, self._count = task, 0
        self.conftest_error: BaseException | None = None

    def pytest_load_initial_conftests(self) -> Any:
        failure = (yield).excinfo
        self.conftest_error = failure and failure[1].__cause__

    vars(pytest_load_initial_conftests)["pytest_impl"] = {"hookwrapper": True}

    def pytest_collectstart(self) -> None:
        self._task.progress("collecting tests")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._count += 1
        self._task.progress(nodeid, self._count)

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        error = call.excinfo.value
        error = error.__cause__ or error if report.when == "collect" else error
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            (sites.shown(f.filename), f.lineno or 0) for f in frames if sites.is_users(f.filename)
        ]
        self._task.emit(Tested(report.nodeid, "failed", describe(error)[:2000], own))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            last = report.longreprtext.strip().rpartition("\n")[2] if report.failed else ""
            self._task.emit(Tested(report.nodeid, report.outcome, last[:2000]))
