"""Keep pinprobe's own workers from using up the memory that a pair needs."""

import contextlib
import re
import threading
from collections.abc import Iterator

from pinprobe.model.record import Trace
from pinprobe.support.processes import Cancelled

MOST_ON_A_DEVICE = 4
"""A paused worker keeps its GPU memory, so few may use a device, whatever the machine's size."""
SHORTAGE = re.compile(
    r"(?i:resource.?exhausted|out.?of.?memory|insufficient.?memory|(fail|unable)\w* to allocate)"
    r"|\bOOM\b|MemoryError|bad_alloc|ALLOC_FAILED|Cannot allocate memory|\[metal::malloc\]"
    # CUDA's libraries say no more than this when there is no room for them to start.
    r"|CU(DNN|BLAS|SOLVER)_STATUS_(NOT_INITIALIZED|INTERNAL_ERROR)|Dst tensor is not initialized"
    r"|DNN library (is not found|initialization failed)|Failed to get convolution algorithm"
    # That is how the system itself ends a process for want of memory.
    r"|killed by SIGKILL"
)


def ran_short(trace: Trace) -> bool:
    """Return whether a task may have lacked memory.

    Its events and its log count too: a task may catch the error, and Metal only prints it.
    """
    return bool(SHORTAGE.search(trace.model_dump_json(include={"failure", "events", "log_tail"})))


class Gate:
    """Lets any number of checks run together, or one run alone."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop, self._changed = stop, threading.Condition()
        self._inside, self._is_shut = 0, False

    @contextlib.contextmanager
    def passed(self, alone: bool = False) -> Iterator[None]:
        with self._changed:
            while self._is_shut:
                self._wait()
            self._is_shut = alone
            while alone and self._inside:
                self._wait()
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._is_shut = self._is_shut and not alone
                self._changed.notify_all()

    def _wait(self) -> None:
        if self._stop.is_set():
            raise Cancelled
        self._changed.wait(0.2)
