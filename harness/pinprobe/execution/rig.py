"""The sides of a comparison, and the ways in which a check can run its tasks on them."""

import contextlib
import shutil
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from pinprobe.execution.probe import Bounds, Order, Probe, Target
from pinprobe.model.job import Settings, Workload
from pinprobe.model.record import Side, Trace, Traces


@dataclass(frozen=True)
class Outcome:
    trace: Trace
    folder: Path
    """Where the task's arrays are."""


class Memo:
    """Outcomes of one run, so that a baseline does each task once for all of its pairs."""

    def __init__(self) -> None:
        self.outcomes: defaultdict[str, dict[str, Outcome]] = defaultdict(dict)
        """By environment, then by task."""
        self.locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._users: Counter[str] = Counter()

    @contextlib.contextmanager
    def used(self, target: Target, keep: bool) -> Iterator[None]:
        """Arrays take tens of MB a task, so they go with their last user unless one says `keep`."""
        name = _name(target)
        with self.locks["users"]:
            self._users[name] += 1
        yield
        with self.locks["users"]:
            self._users[name] -= not keep
            for outcome in () if self._users[name] else self.outcomes.pop(name, {}).values():
                shutil.rmtree(outcome.folder, ignore_errors=True)


def _name(target: Target) -> str:
    return repr(replace(target, hide_plugin=False))


def traces(outcomes: dict[Side, Outcome]) -> Traces:
    return Traces(**{side: outcome.trace for side, outcome in outcomes.items()})


@dataclass
class Rig:
    settings: Settings
    bounds: Bounds
    logs: Path
    subject: Target
    baseline: Target | None = None
    has_plugin: bool = False
    """Also set once the subject turns out to have a GPU, which then takes the plugin's place."""
    memo: Memo = field(default_factory=Memo)
    _idle: dict[tuple[Side, int], Probe] = field(default_factory=dict)
    _started: list[Probe] = field(default_factory=list)

    @property
    def witnesses(self) -> list[Side]:
        present: dict[Side, bool] = {"control": self.has_plugin, "baseline": bool(self.baseline)}
        return [side for side, there in present.items() if there]

    def target(self, side: Side) -> Target:
        if side == "control":
            return replace(self.subject, hide_plugin=True)
        return self.baseline if side == "baseline" and self.baseline else self.subject

    def run(self, side: Side, order: Order) -> Outcome:
        """Do a task to its end, or recall it."""
        key = repr((self.target(side), order))
        outcomes = self.memo.outcomes[_name(self.target(side))]
        with self.memo.locks[key], self.one_script_at_a_time(order.workload):
            known = outcomes.get(key)
            if known is None or (known.trace.failure and known.trace.failure.cause == "timeout"):
                folder = Path(tempfile.mkdtemp(dir=self.bounds.scratch))
                probe = self.start(side, order, folder)
                probe.wait()
                known = outcomes[key] = Outcome(self.finish(side, order, probe), folder)
        if side == "subject":
            self.notice(known.trace)
        return known

    def one_script_at_a_time(self, workload: Workload | None) -> AbstractContextManager[object]:
        """Scripts often write their data beside themselves, so two must not run at once."""
        script = workload is not None and workload.form == "script"
        return self.memo.locks["script"] if script else contextlib.nullcontext()

    def run_on(self, sides: Iterable[Side], order: Order) -> dict[Side, Outcome]:
        """The same task on several sides at once."""
        sides = list(sides)
        with ThreadPoolExecutor() as pool:
            return dict(zip(sides, pool.map(lambda s: self.run(s, order), sides), strict=True))

    def run_everywhere(self, order: Order) -> dict[Side, Outcome]:
        found = self.run_on(["subject", *self.witnesses], order)
        # Only now is it known whether the subject has a GPU, and so a control.
        return found | self.run_on([side for side in self.witnesses if side not in found], order)

    def start(self, side: Side, order: Order, folder: Path | None = None) -> Probe:
        """Begin a task, for a check that talks to it. Hand the probe back to `finish`."""
        probe = self._idle.pop((side, order.logical_cpus), None)
        if probe and not _tidy(order):
            probe.close()
            probe = None
        log = self.logs / f"{order.module or 'import'}-{side}.log"
        target = self.target(side)
        if order.workload:
            target = replace(target, env=order.workload.env | target.env)
        probe = probe or Probe(target, self.bounds, log, order.logical_cpus)
        self._started.append(probe)
        options = {"profile": self.settings.profile, **order.options}
        probe.begin(replace(order, options=options), folder)
        return probe

    def finish(self, side: Side, order: Order, probe: Probe) -> Trace:
        trace = probe.trace()
        if trace.failure is None and _tidy(order):
            self._idle[side, order.logical_cpus] = probe
        else:
            probe.close()
        return trace

    def notice(self, trace: Trace) -> None:
        self.has_plugin |= bool(trace.runtime and trace.runtime.accelerated)

    def close(self) -> None:
        self._idle.clear()
        while self._started:
            self._started.pop().close()


def _tidy(order: Order) -> bool:
    """Our own tasks share a process, to save imports. A user's code may change anything."""
    return order.workload is None or order.workload.builtin
