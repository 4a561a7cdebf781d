"""The sides of one check of one workload, and the ways to run tasks on them."""

import contextlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pinprobe.model.job import Settings, Workload
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.supervisor import cache, machine
from pinprobe.supervisor.cache import Outcome, TaskCache
from pinprobe.supervisor.crowding import ran_short
from pinprobe.supervisor.pool import Pool
from pinprobe.supervisor.target import Target
from pinprobe.supervisor.worker import Budget, Worker
from pinprobe.worker.protocol import Assignment, Done, Request

MOST_ATTEMPTS = 5
T = TypeVar("T")
A = TypeVar("A")


@dataclass(frozen=True)
class Targets:
    subject: Target
    baseline: Target | None = None
    has_plugin: bool = False
    control: Target | None = None
    """In place of the subject with its plugin hidden."""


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
class Sides:
    settings: Settings
    pool: Pool
    cache: TaskCache
    targets: Targets
    workload: Workload | None
    logs: Path
    """Each side's log is this path, followed by the side's name."""
    budget: Budget = field(default_factory=Budget)
    focus: str | None = None
    """A finding's phase, where only that one is asked about."""
    fresh: tuple[Side, ...] = ()
    """The sides that get new workers, and recall nothing."""
    recall: bool = True
    """Whether a witness's result may come from an earlier run."""
    patience: float = float("inf")
    """The seconds of silence that stop a task, where all its steps are known to be short."""
    with_control: bool = True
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

    def target(self, side: Side) -> Target:
        subject, baseline = self.targets.subject, self.targets.baseline
        target = (side == "baseline" and baseline) or subject
        if side == "control":
            target = self.targets.control or replace(subject, hide_plugin=True)
        mixed = baseline and baseline.backend != subject.backend and target.backend == "tensorflow"
        builtin = self.workload and self.workload.builtin
        return replace(target, numpy_data=True) if mixed and builtin else target

    def anew(self, *sides: Side) -> "Sides":
        return replace(self, fresh=sides)

    def run(self, side: Side, request: Request, timed: bool = False) -> Outcome:
        """Do a task to its end, or recall it. The subject is never recalled from an earlier run."""
        target, again = self.target(side), side in self.fresh
        outcome = self.cache.get(
            cache.key_of(target, self.workload, request, self.settings.profile),
            partial(self._compute, side, request, timed),
            lasts=target.ours and not timed,
            recall=self.recall and side != "subject" and not again,
            again=again,
        )
        failure = outcome.trace.failure
        self.seen.short_of_memory |= ran_short(outcome.trace)
        if side == "subject":  # Another pair may have asked for it first, as its baseline.
            self.seen.used_worker |= outcome.used_worker
        elif outcome.used_worker and failure and failure.cause != "timeout":
            return self.anew(side).run(side, request, timed)
        self.seen.recalled |= outcome.recalled
        if side == "subject" and outcome.trace.runtime:
            self.seen.accelerated |= outcome.trace.runtime.accelerated
        return outcome

    def run_everywhere(self, request: Request) -> dict[Side, Outcome]:
        run = partial(self.run, request=request)
        found = at_once(run, ["subject", *self.witnesses])
        # Only now is it known whether the subject has a GPU, and so a control.
        return found | at_once(run, [side for side in self.witnesses if side not in found])

    @contextlib.contextmanager
    def started(self, side: Side, request: Request) -> Iterator[tuple[Worker, Path]]:
        """A worker that has begun the task, and the folder for its arrays."""
        worker = self.pool.take(self.target(side), self.workload, request, side in self.fresh)
        ended = False
        try:
            self.seen.used_worker |= side == "subject" and bool(worker.done)
            folder = Path(tempfile.mkdtemp(dir=self.pool.sandboxes.tasks))
            file = self.workload.file if self.workload else None
            budget = self.budget if side == "subject" else Budget(self.settings.pair_seconds)
            assignment = Assignment(request, file, self.settings.profile, str(folder))
            worker.begin(assignment, self.settings.limits, budget, self.patience)
            yield worker, folder
            ended = True
        finally:
            self.pool.give_back(worker, reusable=ended)

    def finish(self, side: Side, worker: Worker, alone: bool = False) -> Trace:
        worker.wait(Done, alone)
        trace = worker.finish(Path(f"{self.logs}-{side}.log"))
        self.seen.short_of_memory |= ran_short(trace)
        return trace

    def processor(self, alone: bool = False) -> contextlib.AbstractContextManager[None]:
        """Hold it for work of the harness's own, or alone for timing."""
        return machine.processor(self.pool.stop, alone)

    def _compute(self, side: Side, request: Request, timed: bool) -> Outcome:
        """Do a task, and do it again while that shows more files which native code writes."""
        for _ in range(MOST_ATTEMPTS):
            with (
                self.started(side, request) as (worker, folder),
                self.processor(alone=True) if timed else contextlib.nullcontext(),
            ):
                trace = self.finish(side, worker, alone=timed)
                outcome = Outcome(trace, folder, used_worker=len(worker.done) > 1)
            if not worker.sandbox.is_outdated:
                break
        return outcome


def at_once(function: Callable[[A], T], items: Iterable[A]) -> dict[A, T]:
    items = list(items)
    with ThreadPoolExecutor() as threads:
        return dict(zip(items, threads.map(function, items), strict=True))


def traces(outcomes: dict[Side, Outcome]) -> Traces:
    return Traces(**{side: outcome.trace for side, outcome in outcomes.items()})
