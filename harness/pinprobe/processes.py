"""Child processes that can't outlive pinprobe, even when it is killed with SIGKILL."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from typing import Any

import psutil

from pinprobe import strays, system

FAMILY_SECONDS = 2.0
GUARD = """trap '' HUP INT TERM; read line; "$@"; kill -s KILL 0"""


class Cancelled(Exception):
    """The run was interrupted, so what a child did last says nothing about its pair."""


class Child:
    """A command in a process group of its own, led by a guard that reads a pipe from us.

    When the pipe closes, for whatever reason, the guard kills the group and its strays. A thread
    inside the child couldn't, while the child is stopped or hangs holding the interpreter's lock.
    """

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._mark = uuid.uuid4().hex
        guard = ["/bin/sh", "-c", GUARD, "guard", sys.executable, "-P", strays.__file__, self._mark]
        options["env"] = {**options.get("env", os.environ), strays.MARK: self._mark}
        quiet = subprocess.DEVNULL
        self._seen: set[psutil.Process] = set()
        self._looked = -FAMILY_SECONDS
        self._guard = subprocess.Popen(
            guard, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        )
        try:
            if awake := system.keep_awake():
                held = [*awake, "-w", str(self._guard.pid)]
                subprocess.Popen(held, stdin=quiet, process_group=self._guard.pid)
            self.process: subprocess.Popen[Any] = subprocess.Popen(
                command, stdin=quiet, process_group=self._guard.pid, **options
            )
        except BaseException:
            self._guard.communicate()
            raise

    def family(self) -> list[psutil.Process]:
        """The child and all that it has started. Looking means reading every process's parent."""
        if time.monotonic() > self._looked + FAMILY_SECONDS:
            self._looked = time.monotonic()
            self._seen = {member for member in self._seen if member.is_running()}
            with contextlib.suppress(psutil.Error):
                if self.process.poll() is None:
                    parent = psutil.Process(self.process.pid)
                    self._seen |= {parent, *parent.children(recursive=True)}
        return list(self._seen)

    def close(self) -> None:
        if self._guard.returncode is not None:
            return
        strays.end(self._mark, self._guard.pid)
        for member in self._seen:
            with contextlib.suppress(psutil.Error):
                member.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        self.process.wait()


def run(
    command: Sequence[str],
    stop: threading.Event | None = None,
    timeout: float = float("inf"),
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    """Like subprocess.run with captured text. Raises Cancelled once `stop` is set."""
    pipe = subprocess.PIPE
    child = Child(command, stdout=pipe, stderr=pipe, text=True, errors="replace", **options)
    with contextlib.closing(child):
        waited = 0.0
        while not (stop and stop.is_set()):
            try:
                out, err = child.process.communicate(timeout=0.2)
            except subprocess.TimeoutExpired:
                waited += 0.2
                if waited > timeout:
                    raise subprocess.TimeoutExpired(list(command), timeout) from None
            else:
                return subprocess.CompletedProcess(command, child.process.returncode, out, err)
    raise Cancelled
