"""One probe process: start it, give it tasks, and say how each one ended."""

import contextlib
import json
import select
import signal
import socket
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pinprobe import probe
from pinprobe.environments.variables import probe_variables
from pinprobe.execution.log import Log
from pinprobe.execution.watch import Watch
from pinprobe.model.job import Limits, Workload
from pinprobe.model.record import Failure, Runtime, Trace
from pinprobe.support import processes, system
from pinprobe.support.privacy import scrub

BOOT = Path(probe.__file__).with_name("boot.py")
TICK = 0.25


@dataclass(frozen=True)
class Target:
    """A Python to probe, and how."""

    python: Path
    env: dict[str, str] = field(default_factory=dict)
    hide_plugin: bool = False
    ours: bool = True
    """False for a user's own environment, which keeps its shell and gets no bytecode."""
    prelude: str = ""
    """Python to run once TensorFlow is imported: a cure on trial."""


@dataclass(frozen=True)
class Order:
    """A task for a probe: the module of `pinprobe.probe` whose `run` does it, and its input."""

    module: str
    workload: Workload | None = None
    options: dict[str, Any] = field(default_factory=dict)
    logical_cpus: int = 1


@dataclass(frozen=True)
class Bounds:
    limits: Limits
    scratch: Path
    stop: threading.Event
    deadline: float = float("inf")
    """By time.monotonic, which doesn't count sleep."""


class Probe:
    def __init__(self, target: Target, bounds: Bounds, log: Path, logical_cpus: int = 1) -> None:
        self.bounds = bounds
        self.failure: Failure | None = None
        self._home = Path(tempfile.mkdtemp(prefix="", dir=bounds.scratch))
        self._log = Log(self._home / "log", log)
        self._watch = Watch(bounds.limits)
        self._trace = Trace()
        self._unread = b""
        self._looked = self._started = time.monotonic()
        self._socket, theirs = socket.socketpair()
        settings = {
            "hide_plugin": target.hide_plugin,
            "logical_cpus": logical_cpus,
            "prelude": target.prelude,
        }
        with theirs:
            self._child = processes.Child(
                [str(target.python), str(BOOT), str(theirs.fileno()), json.dumps(settings)],
                env=probe_variables(target.python, target.env, target.hide_plugin, target.ours)
                | {"TMPDIR": str(self._home)},
                cwd=self._home,
                stdout=self._log.file,
                stderr=self._log.file,
                pass_fds=[theirs.fileno()],
            )

    def begin(self, order: Order, folder: Path | None = None) -> None:
        """Start a task, whose arrays go to `folder`."""
        if self._trace.events:
            self._started = time.monotonic()
        self._trace = self._trace.model_copy(update={"events": []})
        workload = order.workload.model_dump() if order.workload else None
        place = str(folder or self._home)
        self.send(module=order.module, workload=workload, options=order.options, folder=place)

    def send(self, **message: Any) -> None:
        with contextlib.suppress(OSError):  # A dead probe shows at the next wait.
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def wait(self, *wanted: str) -> dict[str, Any] | None:
        """The next event of a wanted kind, or None once the task is done or has failed.

        Other events are kept for the trace.
        """
        self._watch.heard()
        while self.failure is None:
            event = self._next()
            if event is None:
                continue
            if event["event"] in wanted:
                return event
            if event["event"] == "done":
                break
            self._keep(event)
        return None

    def trace(self) -> Trace:
        return self._trace.model_copy(
            update={
                "failure": self.failure,
                "seconds": time.monotonic() - self._started,
                "peak_bytes": self._watch.peak,
                "log_tail": self._log.tail() if self.failure else self._log.tail(800),
            }
        )

    def footprint(self) -> int:
        return sum(map(system.footprint, self._child.family()))

    def signal(self, number: int) -> None:
        self._child.signal(number)

    def close(self) -> None:
        if self._socket.fileno() != -1:
            self._child.close()
            self._socket.close()
            self._log.close()

    def _keep(self, event: dict[str, Any]) -> None:
        match event.pop("event"):
            case "progress":
                self._watch.progress(event["phase"], event["step"])
            case "packages":
                self._trace.packages = event["packages"]
            case "runtime":
                self._trace.runtime = Runtime.model_validate(event)
            case "raised":
                self.failure = self._watch.failure(
                    cause="unusable" if event["unusable"] else "exception",
                    message=scrub(event["message"])[:4000],
                    stack=scrub(event["stack"])[-6000:],
                    missing=event["missing"],
                )
            case name:
                self._trace.events.append({"event": name, **_scrubbed(event)})

    def _next(self) -> dict[str, Any] | None:
        if time.monotonic() - self._looked >= TICK:
            self._look()
        if b"\n" not in self._unread and self.failure is None:
            self._read()
        line, whole, rest = self._unread.partition(b"\n")
        if not whole:
            return None
        self._unread = rest
        self._watch.heard()
        event: dict[str, Any] = json.loads(line)
        return event

    def _read(self) -> None:
        # Its children may hold the socket open after the probe has died, so ask the OS too.
        dead = self._child.process.poll() is not None
        chunk = b""
        if select.select([self._socket], [], [], 0 if dead else TICK)[0]:
            with contextlib.suppress(ConnectionResetError):
                chunk = self._socket.recv(1 << 20)
            if not chunk and not dead:
                time.sleep(0.02)
        self._unread += chunk
        if dead and not chunk:
            self._died(self._child.process.returncode)

    def _look(self) -> None:
        self._looked = time.monotonic()
        if self.bounds.stop.is_set():
            raise processes.Cancelled
        self._log.tend()
        self.failure = self._watch.look(self._child.family(), self._log.writes)
        if self._looked > self.bounds.deadline:
            message = "the pair's time ran out; raise pair_minutes under [limits]"
            self.failure = self._watch.failure(cause="timeout", message=message)
        if self.failure and self.failure.cause == "stall":
            # Only now, with the hang on record: the signal can wake the process.
            self.signal(signal.SIGUSR2)
            time.sleep(0.5)
            self.failure.stack = self._log.tail(8000)
        if self.failure:
            self._child.close()

    def _died(self, code: int) -> None:
        if self.bounds.stop.is_set():
            raise processes.Cancelled
        if code < 0:
            names = {int(number): number.name for number in signal.Signals}
            cause, message = "signal", f"killed by {names.get(-code, f'signal {-code}')}"
        else:
            cause, message = "exit", f"exited with status {code}"
        self.failure = self._watch.failure(cause=cause, message=message, stack=self._log.tail(8000))


def _scrubbed(value: Any) -> Any:
    """An error's message, which follows its type and a colon, may quote a secret."""
    if isinstance(value, dict):
        return {key: _scrubbed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item) for item in value]
    return scrub(value) if isinstance(value, str) and ":" in value else value
