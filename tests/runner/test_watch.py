import contextlib
import os
import subprocess
import time

import psutil
import pytest

from pinprobe.model.job import Limits
from pinprobe.runner.workers.cores import CoreDemand
from pinprobe.runner.workers.watch import Watch
from pinprobe.support import system


@pytest.mark.parametrize(("phase", "patience"), [("fit", 0.1), ("import", 1.0)])
def test_an_idle_import_gets_as_long_as_a_busy_step(phase, patience):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as waiting:
        began, watch = time.monotonic(), Watch(Limits(stall_seconds=0.1))
        watch.progress(phase, None)
        while not (failure := watch.look([psutil.Process(waiting.pid)], 0)):
            time.sleep(0.01)
    assert time.monotonic() - began >= patience
    assert (failure.cause, failure.message.startswith("silent and idle")) == ("stall", True)


@pytest.mark.parametrize(("phase", "stops"), [("relu", True), ("import", False), ("start", False)])
def test_a_shorter_patience_holds_only_once_the_task_has_started(phase, stops):
    watch = Watch(Limits(stall_seconds=60), phase, patience=0.05)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as waiting:
        time.sleep(0.2)
        assert bool(watch.look([psutil.Process(waiting.pid)], 0)) == stops


def test_only_openmp_past_its_first_step_gets_all_cores_and_only_while_it_uses_them():
    demand = CoreDemand()
    assert not demand.wants_all(5)
    demand.has_openmp = True
    assert [demand.wants_all(step) for step in (None, 1, 2)] == [False, False, True]
    demand.used(system.cores())
    assert demand.wants_all(2)
    demand.used(0.5)
    assert not demand.wants_all(2)


def watched(watch, family, seconds):
    """The first failure within this time, if any. `family` gives the processes of each look."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        if failure := watch.look(family(), 0):
            return failure
        time.sleep(0.02)
    return None


def test_a_busy_script_is_not_idle_once_its_pool_has_ended(monkeypatch):
    # As on macOS, an ended child's time doesn't pass to its parent.
    began, script, child = time.monotonic(), psutil.Process(), psutil.Process(os.getppid())
    seconds = {script: lambda: time.monotonic() - began, child: lambda: 100}
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda self: (seconds[self](), 0, 0, 0))
    watch = Watch(Limits(stall_seconds=0.3), "script")
    assert watched(watch, lambda: [script, child], 0.2) is None
    assert watched(watch, lambda: [script], 0.8) is None


def test_a_script_that_waits_for_one_short_child_after_another_is_not_idle():
    with contextlib.ExitStack() as children:

        def family():
            child = children.enter_context(subprocess.Popen(["true"]))
            return [psutil.Process(child.pid)]

        assert watched(Watch(Limits(stall_seconds=0.3), "script"), family, 0.8) is None


@pytest.mark.parametrize("error", [RuntimeError, OSError, psutil.AccessDenied])
def test_a_process_that_cannot_be_measured_gets_as_long_as_a_busy_one(monkeypatch, error):
    def fail(*_):
        raise error

    for name in ("cpu_times", "memory_info", "threads"):
        monkeypatch.setattr(psutil.Process, name, fail)
    monkeypatch.setattr(psutil, "virtual_memory", fail)
    failure = watched(Watch(Limits(stall_seconds=0.05), "fit"), lambda: [psutil.Process()], 30)
    assert failure.message.startswith("busy but silent")
