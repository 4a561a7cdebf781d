"""Run jobs on this machine."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from pinprobe.execution.job import FIRST, STAGES, Job, more_follows_the_first

INSTALLS_AT_ONCE = 12
"""Most of them only wait for the index, and another platform's pair is not installed at all."""


def prepare(jobs: Sequence[Job]) -> None:
    if jobs:
        _all([job.prepare for job in jobs], INSTALLS_AT_ONCE, jobs[0].bench.stop)


def check(jobs: Sequence[Job], at_once: int, first_verdicts: Callable[[], None]) -> None:
    for stage in STAGES if jobs else ():
        steps = [partial(job.check, name) for name in stage for job in jobs if name in job.checks]
        _all(steps, at_once, jobs[0].bench.stop)
        if FIRST in stage and more_follows_the_first(job.record for job in jobs):
            first_verdicts()


def _all(steps: Sequence[Callable[[], None]], at_once: int, stop: Event) -> None:
    with ThreadPoolExecutor(at_once) as pool:
        try:
            list(pool.map(lambda step: step(), steps))
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
