"""Run jobs on this machine, in an order that keeps each worker busy until it is done with."""

import itertools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from statistics import fmean

from pinprobe.checks.base import Check
from pinprobe.checks.registry import CHECKS, first_check
from pinprobe.model.job import Workload
from pinprobe.runner.job import Job, more_follows_the_first
from pinprobe.runner.workers.crowding import MOST_ON_A_DEVICE
from pinprobe.runner.workers.pool import SIDES, Key, environment_of, group_of
from pinprobe.worker.protocol import Request

RESOLVES_AT_ONCE = 12
"""They mostly wait for the index."""
INSTALLS_AT_ONCE = 2
"""Few, so that the first pairs are probed while the later ones are installed."""


@dataclass(frozen=True, eq=False)
class ScheduledCheck:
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
        return self.job.pair.id, group_of(self.workload), self.check.name if own else ""

    def must_follow(self, other: "ScheduledCheck") -> bool:
        """Return whether the other step's result decides if this one is worth running."""
        same = other.job is self.job and other.workload == self.workload
        return same and self.check.needs_right_results and not other.check.needs_right_results


def resolve(jobs: Sequence[Job]) -> None:
    if jobs:
        _all([job.resolve for job in jobs], RESOLVES_AT_ONCE, jobs[0].session.stop)


def check(
    jobs: Sequence[Job],
    first_verdicts: Callable[[], None] = lambda: None,
    only: Callable[[Check], bool] = lambda check: True,
    finished: Callable[[Job], None] = lambda job: None,
) -> None:
    """Build the environments of jobs that are resolved, and run their checks meanwhile."""
    if jobs:
        session, scheduler = jobs[0].session, _Scheduler(jobs, first_verdicts, only, finished)
        threads = [scheduler.start_ahead, *[scheduler.build] * INSTALLS_AT_ONCE]
        threads += [scheduler.work] * session.settings.jobs
        _all(threads, len(threads), session.stop)


class _Scheduler:
    def __init__(
        self,
        jobs: Sequence[Job],
        first_verdicts: Callable[[], None],
        only: Callable[[Check], bool],
        finished: Callable[[Job], None],
    ) -> None:
        self.session, self.listener, self.finished = jobs[0].session, jobs[0].listener, finished
        self.jobs = _by_baseline(jobs)
        self.to_build = deque(self.jobs)
        room = max(SIDES, self.session.pool.capacity // 2)
        self.pending = [step for step in _ordered(self.jobs, room) if only(step.check)]
        # Another call may do the checks that this one leaves, in the same workers.
        self.does_all = all(only(check) for job in jobs for check in job.checks)
        self.running: list[ScheduledCheck] = []
        self.seconds: defaultdict[tuple[str, str | None], list[float]] = defaultdict(list)
        more = more_follows_the_first(job.record for job in jobs)
        self.first_verdicts = [first_verdicts] if more else []
        self.changed = threading.Condition()

    def build(self) -> None:
        while job := self._next_to_build():
            job.build()
            with self.changed:
                self.changed.notify_all()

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
            if left and not any(other.job is step.job for other in left):
                self.finished(step.job)

    def start_ahead(self) -> None:
        """Import the next step's framework while the present steps work."""
        started = set()
        while not self.session.stop.wait(0.2) and self.pending:
            step = next(iter(self.pending), None)
            if step and step.job.target and not step.queue[2] and step.queue not in started:
                started.add(step.queue)
                self.session.pool.start_ahead(step.job.target, step.workload, Request())

    def _next_to_build(self) -> Job | None:
        with self.changed:
            return (
                self.to_build.popleft()
                if self.to_build and not self.session.stop.is_set()
                else None
            )

    def _take(self) -> ScheduledCheck | None:
        with self.changed:
            while self.pending and not self.session.stop.is_set():
                busy = {step.queue for step in self.running}
                free = (s for s in self.pending if s.queue not in busy and self._is_ready(s))
                if step := next(free, None):
                    if step.check.timed:
                        alike = [s for s in free if (s.queue, s.check) == (step.queue, step.check)]
                        step = max([step, *alike], key=self._tracing_seconds)
                    self.pending.remove(step)
                    self.running.append(step)
                    return step
                self.changed.wait(0.2)
        return None

    def _tracing_seconds(self, step: ScheduledCheck) -> float:
        """Return how long the first check of the step's workload takes, which is mostly tracing.

        The slowest is timed first, since a fresh worker that confirms a slowdown may displace the
        one that holds the other workloads' graphs.
        """
        return fmean(self.seconds.get((first_check(), step.slot[1])) or [0])

    def _is_ready(self, step: ScheduledCheck) -> bool:
        others = itertools.chain(self.running, self.pending)
        return step.job.built.is_set() and not any(map(step.must_follow, others))

    def _close_unneeded(self, left: list[ScheduledCheck]) -> None:
        needed: set[tuple[str, str, str]] = set()
        for job in {step.job for step in left if step.job.target}:
            steps = [step for step in left if step.job is job]
            baseline = job.baseline()[0] if any(s.check.needs_baseline for s in steps) else None
            for step in steps:
                other = baseline if step.check.needs_baseline else None
                for target in filter(None, [job.target, other]):
                    _, group, own = step.queue
                    needed |= {(environment_of(target), group, label) for label in ("", own)}
        # A check with a worker of its own seldom has a use for the resident control.
        with_control = {
            environment_of(step.job.target)
            for step in left
            if step.job.target and not step.queue[2]
        }
        labels = {check.name for check in CHECKS.values() if check.own_worker}
        kept = self._needed_later()

        def is_needed(key: Key) -> bool:
            label = key.label if key.label in labels else ""
            if key.hide_plugin and not label and key.environment not in with_control:
                return False
            is_kept = key.environment in kept and key.is_ordinary
            return is_kept or (key.environment, key.group, label) in needed

        self.session.pool.keep_only(is_needed)

    def _needed_later(self) -> set[str]:
        """Return the environments whose workers may be of use beyond the steps that are left."""
        jobs = self.jobs
        if self.does_all:
            # A baseline serves pairs that are still being built, and is timed against other
            # baselines at the end. Every other pair is timed against its own.
            is_timed = any(CHECKS[name].timed for name in self.session.settings.checks)
            named = {job.pair.baseline or jobs[0].pair.id for job in jobs if is_timed}
            jobs = [job for job in jobs if job.pair.id in named and len(jobs) > 1]
        return {environment_of(job.target) for job in jobs if job.target}

    def _estimate(self, left: list[ScheduledCheck]) -> float:
        usual = fmean(seconds for taken in list(self.seconds.values()) for seconds in taken)
        total = sum(fmean(self.seconds.get(step.slot) or [usual]) for step in left)
        return total / self.session.settings.jobs


def _by_baseline(jobs: Sequence[Job]) -> list[Job]:
    """Return the jobs with those of one baseline together, so that its worker is soon done with."""
    baselines = list(dict.fromkeys(job.pair.baseline for job in jobs))
    return sorted(jobs, key=lambda job: baselines.index(job.pair.baseline))


def _ordered(jobs: Sequence[Job], room: int) -> Iterator[ScheduledCheck]:
    """Yield the steps in batches whose workers fit in the pool together."""
    groups: defaultdict[str, list[list[ScheduledCheck]]] = defaultdict(list)
    for job in jobs:
        steps = [
            ScheduledCheck(job, check, w) for check in job.checks for w in job.workloads(check)
        ]
        for group in dict.fromkeys(step.queue[1] for step in steps):
            groups[group].append([step for step in steps if step.queue[1] == group])
    batch: list[ScheduledCheck] = []
    workers = on_device = 0
    for steps in (steps for group in groups.values() for steps in group):
        job = steps[0].job
        if job.will_probe:
            has_device = bool(job.pair.plugin or job.record.machine.gpu)
            more = 2 if job.pair.plugin else 1
            if workers + more > room or on_device + has_device >= MOST_ON_A_DEVICE:
                yield from sorted(batch, key=_urgency)
                batch, workers, on_device = [], 0, 0
            workers, on_device = workers + more, on_device + has_device
        batch += steps
    yield from sorted(batch, key=_urgency)


def _urgency(step: ScheduledCheck) -> tuple[bool, bool, bool]:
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
