"""Run jobs on this machine, in an order that keeps each worker busy until it is done with."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from statistics import fmean

from pinprobe.checks.base import Check
from pinprobe.checks.registry import CHECKS
from pinprobe.model.job import Workload
from pinprobe.runner.job import Job, more_follows_the_first
from pinprobe.supervisor.crowding import MOST_ON_A_DEVICE
from pinprobe.supervisor.pool import environment_of, group_of
from pinprobe.worker.protocol import Request

INSTALLS_AT_ONCE = 12
"""Most of them only wait for the index, and another platform's pair is not installed at all."""


@dataclass(frozen=True, eq=False)
class Step:
    job: Job
    check: Check
    workload: Workload | None

    @property
    def slot(self) -> tuple[str, str | None]:
        return self.check.name, self.workload.name if self.workload else None

    @property
    def queue(self) -> tuple[str, str, str]:
        """Steps of one queue need the same worker, and so run one after the other."""
        own = self.check.own_worker or self.check.runs_on == "wheels"
        return self.job.pair.id, group_of(self.workload), self.check.name * own


def prepare(jobs: Sequence[Job]) -> None:
    if jobs:
        _all([job.prepare for job in jobs], INSTALLS_AT_ONCE, jobs[0].session.stop)


def check(
    jobs: Sequence[Job],
    first_verdicts: Callable[[], None] = lambda: None,
    only: Callable[[Check], bool] = lambda check: True,
) -> None:
    if jobs:
        session, scheduler = jobs[0].session, _Scheduler(jobs, first_verdicts, only)
        count = session.settings.jobs
        _all([scheduler.start_ahead, *[scheduler.work] * count], count + 1, session.stop)


class _Scheduler:
    def __init__(
        self, jobs: Sequence[Job], first_verdicts: Callable[[], None], only: Callable[[Check], bool]
    ) -> None:
        self.session, self.listener = jobs[0].session, jobs[0].listener
        room = self.session.pool.capacity - self.session.settings.jobs
        self.pending = [step for step in _ordered(jobs, room) if only(step.check)]
        # Pairs may be timed against each other at the end. A full pool closes the longest idle.
        self.kept = {environment_of(job.target) for job in jobs if job.target and len(jobs) > 1}
        self.running: list[Step] = []
        self.seconds: defaultdict[tuple[str, str | None], list[float]] = defaultdict(list)
        more = more_follows_the_first(job.record for job in jobs)
        self.first_verdicts = [first_verdicts] if more else []
        self.changed = threading.Condition()

    def work(self) -> None:
        while step := self._take():
            began = time.monotonic()
            step.job.run(step.check, step.workload)
            with self.changed:
                self.running.remove(step)
                self.seconds[step.slot].append(time.monotonic() - began)
                left = [*self.running, *self.pending]
                # Of the first batch: a later one's first checks may be most of the run away.
                first_done = not any(s.check.first for s in [*self.running, *self.pending[:1]])
                show = self.first_verdicts.pop() if first_done and self.first_verdicts else None
                self.changed.notify_all()
            self._close_unneeded(left)
            self.listener.time_left(self._estimate(left))
            if show:
                show()

    def start_ahead(self) -> None:
        """Import the next step's framework while the present steps work."""
        started = set()
        while not self.session.stop.wait(0.2) and self.pending:
            step = next(iter(self.pending), None)
            if step and step.job.target and not step.queue[2] and step.queue not in started:
                started.add(step.queue)
                self.session.pool.start_ahead(step.job.target, step.workload, Request())

    def _take(self) -> Step | None:
        with self.changed:
            while self.pending and not self.session.stop.is_set():
                busy = {step.queue for step in self.running}
                if step := next((s for s in self.pending if s.queue not in busy), None):
                    self.pending.remove(step)
                    self.running.append(step)
                    return step
                self.changed.wait(0.2)
        return None

    def _close_unneeded(self, left: list[Step]) -> None:
        needed: set[tuple[str, str, str]] = set()
        for job in {step.job for step in left if step.job.target}:
            steps = [step for step in left if step.job is job]
            baseline = job.baseline()[0] if any(s.check.needs_baseline for s in steps) else None
            for step in steps:
                other = baseline if step.check.needs_baseline else None
                for target in filter(None, [job.target, other]):
                    _, group, own = step.queue
                    needed |= {(environment_of(target), group, label) for label in ("", own)}
        labels = {check.name for check in CHECKS.values() if check.own_worker}
        self.session.pool.keep_only(
            lambda key: (
                (key.environment, key.group, key.label if key.label in labels else "") in needed
                or (key.environment in self.kept and key.is_ordinary)
            )
        )

    def _estimate(self, left: list[Step]) -> float:
        usual = fmean(seconds for taken in list(self.seconds.values()) for seconds in taken)
        total = sum(fmean(self.seconds.get(step.slot) or [usual]) for step in left)
        return total / self.session.settings.jobs


def _ordered(jobs: Sequence[Job], room: int) -> Iterator[Step]:
    """In batches whose workers fit in the pool together."""
    groups: defaultdict[str, list[list[Step]]] = defaultdict(list)
    for job in jobs:
        steps = [Step(job, check, w) for check in job.checks for w in job.workloads(check)]
        for group in dict.fromkeys(step.queue[1] for step in steps):
            groups[group].append([step for step in steps if step.queue[1] == group])
    batch: list[Step] = []
    workers = on_device = 0
    for steps in (steps for group in groups.values() for steps in group):
        job = steps[0].job
        if job.target:
            has_device = bool(job.pair.plugin or job.record.machine.gpu)
            more = 2 if job.pair.plugin else 1
            if workers + more > room or on_device + has_device >= MOST_ON_A_DEVICE:
                yield from sorted(batch, key=_urgency)
                batch, workers, on_device = [], 0, 0
            workers, on_device = workers + more, on_device + has_device
        batch += steps
    yield from sorted(batch, key=_urgency)


def _urgency(step: Step) -> tuple[bool, bool, bool]:
    """The first check, then the longest queues. Checks with workers of their own fill the gaps."""
    later = not step.check.first
    return later, step.check.own_worker, later and not step.job.pair.plugin


def _all(steps: Sequence[Callable[[], None]], at_once: int, stop: threading.Event) -> None:
    with ThreadPoolExecutor(at_once) as pool:
        try:
            for future in as_completed([pool.submit(step) for step in steps]):
                future.result()
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
