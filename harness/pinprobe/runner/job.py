"""Take one pair from its pins to a record, saving the record after every step."""

import contextlib
import errno
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pinprobe.checks import failures
from pinprobe.checks.base import Check
from pinprobe.checks.excerpts import cut_sources
from pinprobe.checks.registry import CHECKS
from pinprobe.checks.script.recordings.replay import as_record
from pinprobe.checks.sides import Sides, Targets
from pinprobe.environments.cache import other_platform
from pinprobe.environments.identity import pair_digest
from pinprobe.environments.install import lock_lines
from pinprobe.environments.uv import NoEnvironment
from pinprobe.environments.variables import device_variables
from pinprobe.model.job import Pair, Settings, Workload
from pinprobe.model.listener import Listener
from pinprobe.model.record import Lock, Problem, Record, Result, Trace, Traces
from pinprobe.runner.measure import run_check
from pinprobe.runner.omissions import Omissions
from pinprobe.runner.session import Session
from pinprobe.runner.workers import machine
from pinprobe.runner.workers.worker import Budget
from pinprobe.sandbox.target import Target
from pinprobe.store import records as store
from pinprobe.support import system
from pinprobe.support.privacy import public
from pinprobe.worker.protocol import Skipped


class Job:
    def __init__(
        self,
        session: Session,
        pair: Pair,
        slots: list[tuple[str, str | None]],
        out: Path,
        run: str,
        listener: Listener | None = None,
    ) -> None:
        """`slots` are the checks and workloads to do, apart from a check of the wheels."""
        self.session, self.pair, self.out = session, pair, out
        self.listener = listener or Listener()
        self.folder = store.pair_folder(out, run, pair.id)
        self.record = Record(
            run=run,
            date=datetime.now(UTC),
            pair=pair.id,
            pins=pair_digest(pair, session.settings.find_links),
            machine=system.this_machine(),
            variables=public(device_variables()),
            planned=slots,
        )
        self.target: Target | None = None
        self._has_plugin = pair.plugin is not None
        self._budget = Budget(session.settings.pair_seconds)
        self.omissions = Omissions(pair, session.settings)
        self.built = threading.Event()
        """Set once its environment is there, or is known not to be had."""
        self._changing = threading.RLock()

    def prepare(self) -> None:
        self.resolve()
        self.build()

    def resolve(self) -> None:
        """Lock the pins, which also shows whether the pair can run on this machine."""
        if self.pair.recording:
            workloads = self.session.settings.workloads
            self.record = as_record(self.record, Path(self.pair.recording), workloads)
            self._end_preparing()
            return
        self.listener.status(self.pair.id, "resolving")
        with self._noting_problems():
            lock = self.record.lock = self.session.lock(self.pair)
            store.save_lock(self.folder, lock_lines(lock.requirements, lock.packages))
            if lock.platform != system.host_platform():
                raise other_platform(lock.platform)
        if self.record.problem or not self.record.planned:
            self._end_preparing()
        else:
            self._save()

    def build(self) -> None:
        """Install what was locked, unless that is settled already."""
        if self.built.is_set():
            return
        lock = self.record.lock
        assert lock
        for note in lock.notes:
            self.listener.status(self.pair.id, note)
        what = f"{' '.join(lock.requirements + lock.caps)} on Python {lock.python}"
        verb = "using your" if self.pair.environment else "installing"
        self.listener.status(self.pair.id, f"{verb} {what}")
        with self._noting_problems():
            self.target = self.session.target(self.pair)
        self._end_preparing()

    def adopt(self, target: Target, lock: Lock) -> None:
        """In place of `prepare`, for an environment that exists already."""
        self.target, self.record.lock = target, lock
        self.built.set()

    @property
    def will_probe(self) -> bool:
        """Whether it has an environment on this machine, or is about to."""
        return bool(self.target or not self.built.is_set())

    @property
    def checks(self) -> list[Check]:
        return checks_to_do(self.record, self.pair, self.session.settings)

    def workloads(self, check: Check) -> list[Workload | None]:
        named = {workload.name: workload for workload in self.session.settings.workloads}
        planned = [
            named.get(name or "") for asked, name in self.record.planned if asked == check.name
        ]
        return planned or [None]

    def run(self, check: Check, workload: Workload | None) -> None:
        try:
            if check.runs_on == "wheels":
                self._inspect(check)
            elif self.target and self._budget.seconds > 0:
                self._keep(self._measure(check, workload, self.target))
        except OSError as error:
            self.record.problem, self.target = _machine_problem(error), None
            self._save()

    def baseline(self) -> tuple[Target | None, str | None]:
        """Its target, or why it has none."""
        baseline = self.session.baseline(self.pair)
        if baseline is None or baseline.id == self.pair.id:
            return None, None
        try:
            return self.session.target(baseline), None
        except NoEnvironment as error:
            return None, f"{baseline.id} can't run here. {error}".rstrip(".")

    @contextlib.contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except NoEnvironment as error:
            self.record.problem = self._as_meant(error.problem)
        except OSError as error:
            self.record.problem = _machine_problem(error)

    def _end_preparing(self) -> None:
        problem = self.record.problem
        self.listener.status(self.pair.id, problem.message if problem else "ready")
        self._save()
        self.built.set()

    def _inspect(self, check: Check) -> None:
        assert self.record.lock
        self.listener.status(self.pair.id, check.name)
        python = self.target.python if self.target else None
        find_links = self.session.settings.find_links
        with machine.processor(self.session.stop):
            self.record.links = check.inspect(self.pair, self.record.lock, python, find_links)
        self.listener.status(self.pair.id, self.record.links.summary() if self.record.links else "")
        self._save()

    def _as_meant(self, problem: Problem) -> Problem:
        """An index that is down doesn't make another platform's pair unfinished business."""
        elsewhere = self.pair.platform not in (None, system.host_platform())
        return (
            other_platform(str(self.pair.platform)).problem
            if elsewhere and problem.incomplete
            else problem
        )

    def _measure(self, check: Check, workload: Workload | None, target: Target) -> Result:
        name = workload and workload.name
        self.listener.status(self.pair.id, check.name + (f" on {name}" if name else ""))
        other, no_baseline = self.baseline() if check.needs_baseline else (None, None)
        baseline = self.session.baseline(self.pair)
        named = baseline.recording if baseline and check.takes_recordings else None
        recording = Path(named) if named else None
        targets = Targets(target, other, self._has_plugin, recording=recording)
        sides = self.session.sides(targets, workload, self.folder / check.name)
        skipped = self.omissions.skipped(check, workload) if workload else None
        doing = _LeftOut(check.name, skipped) if skipped else check
        found = self.omissions.found_elsewhere(workload)
        result = run_check(doing, replace(sides, budget=self._budget, found_elsewhere=found))
        if workload:
            with sides.processor():
                self.omissions.learn(check, workload, result)
        self._has_plugin |= result.has_plugin
        result.is_against_a_recording = bool(recording)
        result.no_baseline = result.no_baseline or (None if recording else no_baseline)
        if baseline:
            result.baseline_id = baseline.id
            result.baseline_pins = pair_digest(baseline, self.session.settings.find_links)
        return result

    def _keep(self, result: Result) -> None:
        failure = result.subject.failure
        if failure and "No space left on device" in failure.message:
            raise OSError(errno.ENOSPC, "No space left on device")
        if failure and failure.phase == "import" and not failures.excuse(failure):
            self.target = None
        cut_sources(result)
        with self._changing:
            self.record.results.append(result)
            self.record.results.sort(key=lambda r: self.record.planned.index((r.check, r.workload)))
            self._save()
        self.listener.result(self.pair.id, result)

    def _save(self) -> None:
        with self._changing:
            store.save(self.out, self.record)


@dataclass
class _LeftOut(Check):
    name: str
    skipped: Skipped
    question: str = ""

    def measure(self, sides: Sides) -> Traces:
        return Traces(subject=Trace(events=[self.skipped]))


def checks_to_do(record: Record, pair: Pair, settings: Settings) -> list[Check]:
    """For a pair that has been prepared, in the order in which to run them."""
    planned = {name for name, _ in record.planned if not record.problem}
    if (pair.plugin or pair.backend != "tensorflow") and record.lock and not pair.recording:
        planned |= {name for name in settings.checks if CHECKS[name].runs_on == "wheels"}
    checks = [check for check in CHECKS.values() if check.name in planned]
    return sorted(
        checks, key=lambda check: (not check.first, check.needs_right_results, check.timed)
    )


def more_follows_the_first(records: Iterable[Record]) -> bool:
    planned = (name for record in records if not record.problem for name, _ in record.planned)
    return {CHECKS[name].first for name in planned} == {True, False}


def _machine_problem(error: OSError) -> Problem:
    advice = " Free some space: `pinprobe clean`." if error.errno == errno.ENOSPC else ""
    return Problem(
        cause="machine", message=f"This machine failed: {error.strerror or error}.{advice}"
    )
