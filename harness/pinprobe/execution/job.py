"""Take one pair from its pins to a record, saving the record after every step."""

import errno
import importlib
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pinprobe.environments.cache import other_platform
from pinprobe.environments.identity import pair_digest
from pinprobe.environments.install import lock_lines
from pinprobe.environments.uv import NoEnvironment
from pinprobe.environments.variables import device_variables
from pinprobe.execution import machine
from pinprobe.execution.bench import Bench
from pinprobe.execution.linking import link_report
from pinprobe.execution.probe import Target
from pinprobe.execution.rig import Rig
from pinprobe.model.base import CHECKS, Check
from pinprobe.model.events import Skipped
from pinprobe.model.job import Pair, Settings, Workload
from pinprobe.model.record import Lock, Problem, Record, Result, Trace, Traces
from pinprobe.store import records as store
from pinprobe.support import system
from pinprobe.support.files import write_whole
from pinprobe.support.privacy import public
from pinprobe.verdicts import failures

WITHOUT_WORKLOAD: tuple[Check, ...] = ("ops",)
WITHOUT_BASELINE: tuple[Check, ...] = ("ops", "replicas")
TIMED: tuple[Check, ...] = ("speed",)
FIRST: Check = "numerics"
"""It is quick and finds the most, so its table is written before any other check starts."""
STAGES: tuple[tuple[Check, ...], ...] = (
    (FIRST,),
    tuple(check for check in CHECKS if check not in (FIRST, *TIMED)),
    TIMED,
)
"""The checks of one stage may run at once, even for one pair."""


@dataclass
class Listener:
    status: Callable[[str, str], None] = lambda pair, text: None
    result: Callable[[str, Result], None] = lambda pair, result: None


class Job:
    def __init__(
        self,
        bench: Bench,
        pair: Pair,
        slots: list[tuple[Check, str | None]],
        out: Path,
        run: str,
        listener: Listener | None = None,
    ) -> None:
        """`slots` are the checks and workloads to do, apart from `links`."""
        self.bench, self.pair, self.out = bench, pair, out
        self.listener = listener or Listener()
        self.folder = store.pair_folder(out, run, pair.id)
        self.record = Record(
            run=run,
            date=datetime.now(UTC),
            pair=pair.id,
            pins=pair_digest(pair, bench.settings.find_links),
            machine=system.this_machine(),
            variables=public(device_variables()),
            planned=slots,
        )
        self._target: Target | None = None
        self._has_plugin = pair.plugin is not None
        self._seconds_left = bench.settings.pair_seconds
        self._broken: dict[str | None, str] = {}
        self._changing = threading.RLock()

    def prepare(self) -> None:
        self.listener.status(self.pair.id, "resolving")
        try:
            lock = self.record.lock = self.bench.lock(self.pair)
            write_whole(
                self.folder / "lock.txt",
                "\n".join(lock_lines(lock.requirements, lock.packages)) + "\n",
            )
            if lock.platform != system.host_platform():
                raise other_platform(lock.platform)
            if self.record.planned:
                self.listener.status(
                    self.pair.id,
                    f"installing {' '.join(lock.requirements + lock.caps)} on Python {lock.python}",
                )
                self._target = self.bench.target(self.pair)
        except NoEnvironment as error:
            self.record.problem = self._as_meant(error.problem)
        except OSError as error:
            self.record.problem = _machine_problem(error)
        problem = self.record.problem
        self.listener.status(self.pair.id, problem.message if problem else "ready")
        self._save()

    def adopt(self, target: Target, lock: Lock) -> None:
        """In place of `prepare`, for an environment that exists already."""
        self._target, self.record.lock = target, lock

    @property
    def checks(self) -> set[Check]:
        return checks_to_do(self.record, self.pair, self.bench.settings)

    def check(self, check: Check) -> None:
        try:
            if check == "links":
                self._link()
            elif target := self._target:
                self._probe(check, target)
        except OSError as error:
            self.record.problem, self._target = _machine_problem(error), None
            self._save()

    def _link(self) -> None:
        assert self.record.lock
        self.listener.status(self.pair.id, "links")
        with machine.processor(self.bench.stop):
            self.record.links = link_report(
                self.pair, self.record.lock, self._target, self.bench.settings.find_links
            )
        self.listener.status(self.pair.id, self.record.links.summary())
        self._save()

    def _probe(self, check: Check, target: Target) -> None:
        named = {workload.name: workload for workload in self.bench.settings.workloads}
        workloads = [named.get(name or "") for asked, name in self.record.planned if asked == check]
        baseline, no_baseline = (None, None) if check in WITHOUT_BASELINE else self._baseline()
        keep = self.bench.is_baseline(self.pair)
        seconds = self._seconds_left
        with self.bench.rig(
            target, self.folder, baseline, self._has_plugin, seconds, check in TIMED, keep
        ) as rig:
            began = time.monotonic()
            for workload in workloads:
                if self._target and time.monotonic() < rig.bounds.deadline:
                    self._keep(self._measure(rig, check, workload, no_baseline))
            with self._changing:
                self._seconds_left -= time.monotonic() - began
                self._has_plugin |= rig.has_plugin

    def _as_meant(self, problem: Problem) -> Problem:
        """An index that is down doesn't make another platform's pair unfinished business."""
        elsewhere = self.pair.platform not in (None, system.host_platform())
        return (
            other_platform(str(self.pair.platform)).problem
            if elsewhere and problem.incomplete
            else problem
        )

    def _baseline(self) -> tuple[Target | None, str | None]:
        baseline = self.bench.baseline(self.pair)
        if baseline is None or baseline.id == self.pair.id:
            return None, None
        try:
            return self.bench.target(baseline), None
        except NoEnvironment as error:
            return None, f"{baseline.id} can't run here. {error}".rstrip(".")

    def _measure(
        self, rig: Rig, check: Check, workload: Workload | None, no_baseline: str | None
    ) -> Result:
        name = workload.name if workload else None
        self.listener.status(self.pair.id, check + (f" on {name}" if name else ""))
        if name in self._broken:
            traces = Traces(subject=Trace(events=[Skipped(reason=self._broken[name]).line()]))
        else:
            traces = importlib.import_module(f"pinprobe.execution.checks.{check}").measure(
                rig, workload
            )
        baseline = self.bench.baseline(self.pair)
        if traces.baseline and traces.baseline.runtime is None and baseline:
            traces.baseline, no_baseline = None, f"{baseline.id} doesn't load"
        return Result(
            **dict(traces),
            check=check,
            workload=name,
            source=workload.source if workload else None,
            code=workload.code if workload else "",
            date=datetime.now(UTC),
            profile=rig.settings.profile,
            slowdown=rig.settings.limits.slowdown,
            has_plugin=rig.has_plugin,
            baseline_id=baseline.id if baseline else None,
            baseline_pins=pair_digest(baseline, rig.settings.find_links) if baseline else "",
            no_baseline=no_baseline,
        )

    def _keep(self, result: Result) -> None:
        failure = result.subject.failure
        if failure and "No space left on device" in failure.message:
            raise OSError(errno.ENOSPC, "No space left on device")
        if failure and not failures.excuse(failure):
            if failure.phase == "import":
                self._target = None
            elif result.workload and failure.cause == "stall":
                # Each further check would sit through the same hang.
                self._broken[result.workload] = (
                    f"Left out, since the workload hangs in {result.check}."
                )
        with self._changing:
            self.record.results.append(result)
            self._save()
        self.listener.result(self.pair.id, result)

    def _save(self) -> None:
        with self._changing:
            store.save(self.out, self.record)


def checks_to_do(record: Record, pair: Pair, settings: Settings) -> set[Check]:
    """For a pair that has been prepared. `links` needs only its lock."""
    checks = {check for check, _ in record.planned if not record.problem}
    linked = "links" in settings.checks and pair.plugin and record.lock
    return checks | {"links"} if linked else checks


def more_follows_the_first(records: Iterable[Record]) -> bool:
    planned = {check for record in records if not record.problem for check, _ in record.planned}
    return FIRST in planned and len(planned) > 1


def _machine_problem(error: OSError) -> Problem:
    advice = " Free some space: `pinprobe clean`." if error.errno == errno.ENOSPC else ""
    return Problem(
        cause="machine", message=f"This machine failed: {error.strerror or error}.{advice}"
    )
