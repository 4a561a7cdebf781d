"""The sides of one check of one workload, and what a check may ask of them."""

import abc
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from pinprobe.model.base import Kind
from pinprobe.model.job import Settings, Workload
from pinprobe.model.record import E, Failure, Side, Trace, Traces
from pinprobe.sandbox.target import Target
from pinprobe.worker.protocol import Request, Runtime

T = TypeVar("T")
A = TypeVar("A")


@dataclass(frozen=True)
class Targets:
    subject: Target
    baseline: Target | None = None
    has_plugin: bool = False
    control: Target | None = None
    """In place of the subject with its plugin hidden."""
    recording: Path | None = None
    """In place of the baseline, for a check that `takes_recordings`."""


@dataclass
class Seen:
    """What the tasks have shown about their workers."""

    accelerated: bool = False
    """The subject has a GPU or a plugin, whether or not its pins name one."""
    used_worker: bool = False
    """The subject ran in a worker that had done other tasks."""
    recalled: bool = False
    short_of_memory: bool = False


@dataclass(frozen=True)
class Outcome:
    trace: Trace
    folder: Path
    """Where the task's arrays are."""
    recalled: bool = False
    """Whether it is from an earlier run."""
    used_worker: bool = False
    """Whether its worker had done other tasks."""


class BusyWorker(Protocol):
    """A worker that is in the middle of a task, and runs only while `wait` does."""

    failure: Failure | None
    trace: Trace

    @property
    def runtime(self) -> Runtime | None: ...

    def send(self, message: object) -> None: ...

    def wait(self, wanted: type[E], alone: bool = False) -> E | None: ...

    def footprint(self) -> int: ...

    def finish(self, log: Path) -> Trace: ...


@dataclass(frozen=True, kw_only=True)
class Sides(abc.ABC):
    """What a check measures with. The runner supplies the ways to run a task."""

    settings: Settings
    targets: Targets
    workload: Workload | None
    focus: str | None = None
    """A finding's phase, where only that one is asked about."""
    fresh: tuple[Side, ...] = ()
    """The sides that get new workers, and recall nothing."""
    recall: bool = True
    """Whether a witness's result may come from an earlier run."""
    patience: float = float("inf")
    """The seconds of silence that stop a task, where all its steps are known to be short."""
    with_control: bool = True
    brief: bool = False
    """Whether the check may stop as soon as its verdict is clear, as in a default run."""
    found_elsewhere: frozenset[Kind] = frozenset()
    """For a built-in workload, the kinds of finding that the pair has on the other built-ins."""
    learned: dict[str, Any] = field(default_factory=dict)
    """What checks keep for the rest of the run."""
    seen: Seen = field(default_factory=Seen)

    @property
    def has_plugin(self) -> bool:
        return self.targets.has_plugin or self.seen.accelerated

    @property
    def witnesses(self) -> list[Side]:
        control = self.has_plugin and self.with_control
        there: dict[Side, object] = {"control": control, "baseline": self.targets.baseline}
        return [side for side in there if there[side]]

    @property
    def shortened(self) -> bool:
        """Whether this is a built-in workload at its reduced size."""
        return bool(self.workload and self.workload.builtin) and self.settings.profile == "quick"

    @property
    def is_brief_builtin(self) -> bool:
        return self.brief and self.shortened

    def target(self, side: Side) -> Target:
        subject, baseline = self.targets.subject, self.targets.baseline
        target = (side == "baseline" and baseline) or subject
        if side == "control":
            target = self.targets.control or replace(subject, hide_plugin=True)
        mixed = baseline and baseline.backend != subject.backend and target.backend == "tensorflow"
        adapts = (
            mixed and self.workload and self.workload.builtin and self.mentions("PINPROBE_DATA")
        )
        return replace(target, numpy_data=True) if adapts else target

    def mentions(self, pattern: str) -> bool:
        """Return whether the workload's own code has a match. Code that can't be read may."""
        try:
            texts = [path.read_bytes() for path in self.workload.sources] if self.workload else []
        except OSError:
            return True
        return not texts or any(re.search(pattern.encode(), text) for text in texts)

    def anew(self, *sides: Side) -> Self:
        return replace(self, fresh=sides)

    def run_everywhere(self, request: Request) -> dict[Side, Outcome]:
        run = partial(self.run, request=request)
        found = at_once(run, ["subject", *self.witnesses])
        # Only now is it known whether the subject has a GPU, and so a control.
        return found | at_once(run, [side for side in self.witnesses if side not in found])

    @abc.abstractmethod
    def run(self, side: Side, request: Request, timed: bool = False) -> Outcome:
        """Do a task to its end, or recall it. The subject is never recalled from an earlier run."""

    @abc.abstractmethod
    def started(
        self, side: Side, request: Request
    ) -> AbstractContextManager[tuple[BusyWorker, Path]]:
        """Give a worker that has begun the task, and the folder for its arrays."""

    @abc.abstractmethod
    def finish(self, side: Side, worker: BusyWorker, alone: bool = False) -> Trace:
        """Wait for the end of a task that `started` began."""

    @abc.abstractmethod
    def processor(self, alone: bool = False) -> AbstractContextManager[None]:
        """Hold the processor: shared for work of the harness's own, or alone for timing."""


def at_once(function: Callable[[A], T], items: Iterable[A]) -> dict[A, T]:
    items = list(items)
    with ThreadPoolExecutor() as threads:
        return dict(zip(items, threads.map(function, items), strict=True))


def traces(outcomes: dict[Side, Outcome]) -> Traces:
    return Traces(**{side: outcome.trace for side, outcome in outcomes.items()})
