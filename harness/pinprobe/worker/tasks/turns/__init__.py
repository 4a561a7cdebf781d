"""Run a workload a few steps at a time, on the runner's word, for `speed` and `memory`.

The runner sends `Begin` to start an entry point, `Take` for each turn, and None to end the entry
point, or the task. Each is answered by a `Turn`.
"""

from __future__ import annotations

import contextlib
import gc
import sys
import time
import tracemalloc
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Sequence

from ... import heap, workloads
from ...backends.keras import conventions
from ...data import draws
from ...interface import backend
from ...loaded import Loaded, LoadedModel
from ...protocol import Event, Gap, Request, WorkloadFile
from ...task import Task, describe
from . import entries

PROGRESS_EVERY = 1.0


@dataclass(frozen=True)
class Begin:
    entry: str


@dataclass(frozen=True)
class Take:
    steps: int
    memory: bool = False
    trace: bool = False
    """Whether Python's own allocations are traced, from this turn on."""
    profile: bool = False


@dataclass
class Memory:
    heap: int
    blocks: int
    device: int
    traced: int


@dataclass
class Profiled(Event, tag="profile"):
    """Seconds per step. Before TensorFlow 2.2 only tracing is known."""

    entry: str
    tracing: float = 0
    input: float | None = None
    busy: float | None = None
    """While any op ran."""
    ops: dict[str, float] = field(default_factory=dict)
    """Self time by op type."""


@dataclass
class Turn(Event, tag="turn"):
    seconds: float | None = None
    """None where no step was taken."""
    memory: Memory | None = None
    cpu: float = 0
    """The processor seconds of the turn, which other programs' load doesn't change."""
    entries: list[str] = field(default_factory=list)
    """In the first answer: what the workload offers."""


class Stop(BaseException):
    """Not an Exception, so that nothing in Keras or the workload catches it."""


@dataclass(frozen=True)
class TakeTurns(Request):
    judged: bool = False
    """Whether a verdict rests on its times."""

    def can_follow(self, earlier: Sequence[Request], workload: WorkloadFile) -> bool:
        """A user's workload may slow down with use, and a slow witness would hide a slow pair."""
        return workload.builtin or not (self.judged and self in earlier)

    def run(self, task: Task) -> None:
        draws.settings.sharing, conventions.aligned = False, set()
        # A shortened epoch is over before any tuning pays, and would be timed by its end alone.
        backend().tune_input(not task.workload.builtin or task.profile == "full")
        workloads.use(task, partial(_serve, task))


def _serve(task: Task, loaded: Loaded) -> None:
    if isinstance(loaded, LoadedModel):
        task.progress("data")
        loaded.make_plain()
        loops = entries.of_training(loaded)
        loaded.describe(task)
    else:
        loops = entries.of_steps(loaded)
    task.emit(Turn(entries=list(loops)))
    for begin in iter(task.receive, None):
        turns = Turns(task, loaded, begin.entry)
        try:
            with turns.open:
                loops[begin.entry](turns.tick)
        except Stop:
            task.emit(Turn())
        except Exception as error:
            optional = isinstance(loaded, LoadedModel) and loaded.may_refuse(begin.entry)
            if turns.step or begin.entry == "fit" or not (optional or begin.entry == "cached"):
                raise
            task.emit(Gap("call-refused", {"call": begin.entry, "error": describe(error)[:200]}))
            task.emit(Turn())


class Turns:
    def __init__(self, task: Task, loaded: Loaded, entry: str) -> None:
        self.task, self.loaded, self.entry = task, loaded, entry
        self.step = 0
        self.open = contextlib.ExitStack()
        self.open.enter_context(loaded.watched(task))
        self._begin(Take(1))

    def tick(self) -> None:
        now = time.perf_counter()
        self.step += 1
        if self.step < self._until:
            if now - self._told > PROGRESS_EVERY:
                self._tell(now)
            return
        seconds, cpu = now - self._began, time.process_time() - self._cpu
        self.open.close()
        if self.step == 1:
            seconds = self.loaded.first_calls.setdefault(self.entry, seconds)
            gc.freeze()  # Collections would otherwise visit the graph that was just traced.
        if self._take.profile:
            self.task.emit(_per_step(self.entry, self._profile, self._take.steps))
            heap.give_back()
        self.task.emit(Turn(seconds, _memory() if self._take.memory else None, cpu))
        take = self.task.receive()
        if take is None:
            tracemalloc.stop()
            raise Stop
        self._begin(take)

    def _begin(self, take: Take) -> None:
        self._take, self._until = take, self.step + take.steps
        if take.trace and not tracemalloc.is_tracing():
            tracemalloc.start()
        if take.profile:
            self._profile = self.open.enter_context(backend().profile(self.task.folder))
        self._tell(time.perf_counter())
        self._cpu, self._began = time.process_time(), time.perf_counter()

    def _tell(self, now: float) -> None:
        self._told = now
        self.task.progress(self.entry, self.step + 1)


def _per_step(entry: str, totals: dict[str, Any], steps: int) -> Profiled:
    shares = {name: total / steps for name, total in totals.items() if name != "ops"}
    ops = {op: total / steps for op, total in totals.get("ops", {}).items()}
    return Profiled(entry, ops=ops, **shares)


def _memory() -> Memory:
    gc.collect()
    heap.give_back()
    traced = tracemalloc.get_traced_memory()[0]
    return Memory(heap.in_use(), sys.getallocatedblocks(), backend().device_memory(), traced)
