"""Decide when a worker that is not being timed should still have the machine to itself."""

import time

from pinprobe.support import system

FULL = 0.7
"""The share of all cores at which a worker leaves too little for another."""
RETRY_SECONDS = 2.0


class CoreDemand:
    """OpenMP's threads wait for each other after every op. Beside one other busy process on two
    cores, a recurrent model's step then takes ten times as long."""

    def __init__(self) -> None:
        self.has_openmp = False
        self._shares_until = 0.0

    def wants_all(self, step: int | None) -> bool:
        """A first step is mostly tracing, which takes one core."""
        return self.has_openmp and (step or 0) > 1 and time.monotonic() > self._shares_until

    def used(self, cores: float) -> None:
        """How many it kept busy while it had them all."""
        if cores < FULL * system.cores():
            self._shares_until = time.monotonic() + RETRY_SECONDS
