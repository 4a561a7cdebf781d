"""Decide when a silent worker has hung, or a growing one must be stopped."""

import time
from collections import deque
from math import inf

import psutil

from pinprobe.model.job import Limits
from pinprobe.model.record import Failure
from pinprobe.support import system
from pinprobe.support.units import size

BUSY_SHARE = 0.05
"""Below this share of one core, a process is idle. Polling in a loop takes far less."""
BUSY_PATIENCE = 10
NEW_PROCESS_SECONDS = 1.0
LONGEST_TICK = 2.0
"""A longer gap between two looks means that the machine slept, and doesn't count."""


class Watch:
    """Listens for progress, not for a heartbeat: a heartbeat goes on through a native hang."""

    def __init__(self, limits: Limits, phase: str = "import", patience: float = inf) -> None:
        """`patience` is the longest silence, idle or busy, once the task has started."""
        self.limits, self.phase, self._patience = limits, phase, patience
        self.step: int | None = None
        self.peak = 0
        self.cores = 0.0
        """How many it kept busy before the last look."""
        self._cpu: dict[psutil.Process, float] = {}
        self._done = 0.0
        """All the work that it has been seen to do, in seconds of one core. It never falls."""
        self._sizes: deque[tuple[int, int]] = deque(maxlen=64)
        self.heard()
        self.go_on()

    def go_on(self) -> None:
        """The time for which it was paused doesn't count."""
        self._last = self._looked = self._counted = time.monotonic()

    def elapsed(self) -> float:
        """The seconds for which it has run since the last call."""
        before, self._counted = self._counted, time.monotonic()
        return self._counted - before

    def heard(self) -> None:
        self._last = time.monotonic()
        self._silent = 0.0
        self._work: deque[tuple[float, float]] = deque()

    def progress(self, phase: str, step: int | None) -> None:
        if phase != self.phase:
            self._sizes.clear()
        self.phase, self.step = phase, step

    def look(self, family: list[psutil.Process], log_writes: int) -> Failure | None:
        now = time.monotonic()
        passed, self._last = min(now - self._last, LONGEST_TICK), now
        ran, self._looked = now - self._looked, now
        worked, used = self._count_work(family, passed), sum(map(system.footprint, family))
        self.cores = worked / max(ran, 1e-3)
        # On a busy machine, the time in which it waits for a core doesn't count.
        starved = worked < passed / 2 and any(map(system.is_runnable, family))
        self._silent += worked if starved else passed
        self.peak = max(self.peak, used)
        # A download's progress bar costs no CPU, yet isn't idle.
        return self._runaway(used) or self._stall(self._done + log_writes)

    def failure(self, **fields: object) -> Failure:
        return Failure.model_validate({"phase": self.phase, "step": self.step, **fields})

    def _count_work(self, family: list[psutil.Process], passed: float) -> float:
        """Return the CPU time that the processes have used since the last look."""
        worked = 0.0
        for process in family:
            # Most short children come and go unseen, so one that is seen stands for others.
            self._done += NEW_PROCESS_SECONDS if process not in self._cpu else 0
            before, now = self._cpu.setdefault(process, 0), system.cpu_seconds(process)
            if now is None:  # What can't be measured is not taken for idle.
                self._done += passed
            else:
                worked, self._cpu[process] = worked + max(0, now - before), now
        self._cpu = {process: self._cpu[process] for process in family}
        self._done += worked
        return worked

    def _stall(self, work: float) -> Failure | None:
        most = inf if self.phase in ("import", "start") else self._patience
        patience = self.limits.stall_seconds
        self._work.append((self._silent, work))
        while len(self._work) > 1 and self._silent - self._work[1][0] >= patience:
            self._work.popleft()
        since, before = self._work[0]
        idle = self._silent - since >= patience and work - before < BUSY_SHARE * patience
        # macOS scans newly installed libraries in a process of its own, while the import waits.
        if idle and self.phase != "import":
            return self.failure(cause="stall", message=f"silent and idle for {patience:g} s")
        if self._silent >= min(most, BUSY_PATIENCE * patience):
            quiet = idle or work - before < BUSY_SHARE * (self._silent - since)
            how = "silent and idle" if quiet else "busy but silent"
            return self.failure(cause="stall", message=f"{how} for {self._silent:.0f} s")
        return None

    def _runaway(self, used: int) -> Failure | None:
        if self.step is not None and (not self._sizes or self._sizes[-1][0] != self.step):
            self._sizes.append((self.step, used))
        total, available = system.total_memory(), system.available_memory()
        limit = self.limits.memory_gb * 1e9 if self.limits.memory_gb else 0.75 * total
        squeezed = available is not None and available < 0.03 * total and used > 0.25 * total
        if used < limit and not squeezed:
            return None
        why = "as the machine ran out of memory" if used < limit else "to save the machine"
        stopped = f"stopped at {size(used)} {why}"
        # The first steps allocate what the model needs; only growth after them is a leak.
        later = [(step, at) for step, at in self._sizes if step > 1]
        if len(later) < 2 or later[-1][1] <= later[0][1] or later[-1][0] <= later[0][0]:
            advice = "use a smaller workload, or raise memory_gb under [limits]"
            return self.failure(cause="timeout", message=f"{stopped}; {advice}")
        rate = (later[-1][1] - later[0][1]) / (later[-1][0] - later[0][0])
        return self.failure(
            cause="runaway", message=f"grew by {size(rate)} a step, and was {stopped}"
        )
