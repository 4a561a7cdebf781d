"""One request, as a worker carries it out."""

from __future__ import annotations

import re
import traceback
from pathlib import Path
from typing import Any, Callable, NoReturn

from . import sites
from .channel import Channel
from .protocol import Assignment, Done, Progress, Raised, WorkloadFile
from .view import WriteRefused

PASSES_ON = re.compile(r"\b(original|step|iter)\(|\b(in|from) (turns|items)\b")
"""A line of ours that only calls, or iterates over, what it has wrapped."""


class Unusable(Exception):
    """The workload can't be probed as it is written, which says nothing about the pair."""


excuses: list[Callable[[BaseException], str | None]] = []
"""A back end's own reasons why an error is not its pair's."""


class Task:
    def __init__(self, channel: Channel, assignment: Assignment) -> None:
        self.emit, self.receive = channel.emit, channel.receive
        self.profile, self.folder = assignment.profile, Path(assignment.folder)
        self._channel, self._assignment = channel, assignment
        self._saved = 0

    @property
    def workload(self) -> WorkloadFile:
        assert self._assignment.workload
        return self._assignment.workload

    def progress(self, phase: str, step: int | None = None) -> None:
        """Say what starts now. The hang watch listens for this, and a crash is placed by it."""
        self.emit(Progress(phase, step))

    def save(self, array: Any) -> str:
        """Keep an array for the harness to compare with another side's; returns the file's name."""
        import numpy as np  # Not at the top: a broken NumPy must fail as part of the import.

        self._saved += 1
        name = f"{self._saved}.npy"
        np.save(str(self.folder / name), array, allow_pickle=False)
        return name

    def finish(self, work: Callable[[], object]) -> NoReturn:
        """End this task with `work`, and do all later ones from inside the present call."""
        attempt(self._channel, work)
        serve(self._channel)


def serve(channel: Channel) -> NoReturn:
    def do() -> None:
        assignment: Assignment = channel.receive()
        task = Task(channel, assignment)
        task.progress("start")
        assignment.request.run(task)

    while True:
        attempt(channel, do)


def attempt(channel: Channel, work: Callable[[], object]) -> None:
    """Do the work, and tell the runner how it ended."""
    try:
        work()
    except BaseException as error:
        report(channel, error, _excuse(error))
    else:
        channel.emit(Done())


def report(channel: Channel, error: BaseException, excuse: str | None = None) -> None:
    traceback.print_exc()
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    frames = traceback.extract_tb(error.__traceback__)
    own = [(sites.shown(f.filename), f.lineno or 0) for f in frames if sites.is_users(f.filename)]
    message = excuse or describe(error)
    channel.emit(Raised(message, traceback.format_exc(), bool(excuse), missing, own))


def _excuse(error: BaseException) -> str | None:
    """Why an error is not the pair's: the workload's form is at fault, or the worker itself."""
    if isinstance(error, (Unusable, WriteRefused)):
        return str(error)
    for excuse in filter(None, (ask(error) for ask in excuses)):
        return excuse
    while hasattr(error.__context__, "ag_error_metadata"):  # AutoGraph raises it anew.
        error = error.__context__ or error
    last = traceback.extract_tb(error.__traceback__)[-1]
    # Keras cuts its own frames from a traceback, which may then end in one of our hooks.
    passed_on = isinstance(error, (OSError, SyntaxError)) or PASSES_ON.search(last.line or "")
    refused = isinstance(error, TypeError) and "argument" in str(error)
    if Path(__file__).parent in Path(last.filename).parents and not (passed_on or refused):
        return f"pinprobe can't handle this workload here ({describe(error)[:300]})."
    return None


def describe(error: BaseException) -> str:
    """Without the rows of any array that it quotes, which would crowd out the cause."""
    text = re.sub(r"(?m)^[\s\[\](),.\de+-]{20,}\n", "", str(error))
    return f"{type(error).__name__}: {text}"
