"""Simulated process tables of Linux and macOS. No real signal is sent from this file."""

import ast
import signal
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil
from hypothesis import given, settings
from hypothesis import strategies as st

import pinprobe
from pinprobe.support import signals

MARK = "the-mark"


@dataclass(eq=False)
class Entry:
    pid: int
    started: float
    parent: int
    group: int
    ours: bool = False
    marked: bool = False
    hides_environment: bool = False
    denied: bool = False
    received: list = field(default_factory=list)


class Table:
    """Answers as the kernel and psutil do, with the ids that a call reads in a special way."""

    def __init__(self, rng, macos):
        self.rng, self.macos, self.clock = rng, macos, 0.0
        self.live, self.ever = {}, []
        self.add(1, parent=0, group=1, denied=macos)
        if macos:
            self.add(0, parent=0, group=0, denied=True).started = 0.0
        self.calls_until_reuse = -1

    def add(self, pid=None, **facts):
        self.clock += 1
        if pid is None:
            pid = self.rng.choice([n for n in range(2, 120) if n not in self.live])
        entry = self.live[pid] = Entry(pid, self.clock, **{"group": pid, **facts})
        self.ever.append(entry)
        return entry

    def stranger(self, pid=None):
        parent = self.rng.choice([e for e in self.live.values() if not e.ours])
        hidden = {"denied": self.rng.random() < 0.2, "hides_environment": self.rng.random() < 0.3}
        return self.add(pid, parent=parent.pid, **hidden)

    def descendant(self, guard):
        """It keeps at least one of its parent, its group and a mark that can be read."""
        parent = self.rng.choice([e for e in self.live.values() if e.ours and e is not guard])
        kept = self.rng.sample(["parent", "group", "mark"], self.rng.randint(1, 3))
        entry = self.add(
            parent=parent.pid if "parent" in kept else 1,
            ours=True,
            marked="mark" in kept,
            hides_environment=self.macos and "mark" not in kept,
        )
        entry.group = guard.pid if "group" in kept else entry.pid
        return entry

    def entry(self, pid):
        """Between any two calls, one of our processes may end and a stranger take its id."""
        self.calls_until_reuse -= 1
        if self.calls_until_reuse == 0:
            parents = {e.parent for e in self.live.values()}
            leaves = [e for e in self.live.values() if e.ours and e.pid not in parents]
            gone = self.rng.choice([e for e in leaves if e is not self.guard])
            del self.live[gone.pid]
            self.stranger(gone.pid)
        if pid not in self.live:
            raise psutil.NoSuchProcess(pid)
        return self.live[pid]

    def getpgid(self, pid):
        return self.entry(pid or self.caller).group

    def process_class(table):
        class Process:
            def __init__(self, pid):
                self.pid, self.born = pid, table.entry(pid).started

            def __eq__(self, other):
                return (self.pid, self.born) == (other.pid, other.born)

            def __hash__(self):
                return self.pid

            def is_running(self):
                return self.pid in table.live and table.entry(self.pid).started == self.born

            def create_time(self):
                return table.entry(self.pid).started

            def ppid(self):
                return table.entry(self.pid).parent

            def environ(self):
                entry = table.entry(self.pid)
                if entry.denied:
                    raise SystemError if table.macos else psutil.AccessDenied(self.pid)
                return {signals.MARK: MARK} if entry.marked and not entry.hides_environment else {}

            def send_signal(self, number):
                if not self.is_running():
                    raise psutil.NoSuchProcess(self.pid)
                table.live[self.pid].received.append(number)

        return Process

    def patched(self):
        library = SimpleNamespace(
            Process=self.process_class(), Error=psutil.Error, pids=lambda: sorted(self.live)
        )
        system = SimpleNamespace(getpid=lambda: self.caller, getpgid=self.getpgid)
        return mock.patch.multiple(signals, psutil=library, os=system)


def machine(rng, macos, from_guard):
    table = Table(rng, macos)
    older = [table.stranger() for _ in range(rng.randint(1, 30))]
    host = table.add(parent=older[0].pid)
    table.guard = guard = table.add(parent=1 if from_guard else host.pid, ours=True)
    table.child = table.add(parent=guard.parent, group=guard.pid, ours=True, marked=True)
    table.caller = guard.pid if from_guard else host.pid
    for _ in range(rng.randint(0, 30)):
        table.descendant(guard) if rng.random() < 0.5 else table.stranger()
    return table, older


def end(table, from_guard):
    with table.patched():
        family = signals.Family(table.guard.pid, MARK)
        if not from_guard:
            family.add(table.child.pid)
        table.calls_until_reuse = table.rng.randint(1, 600)
        family.end()
    assert [e for e in table.ever if e.received and not e.ours] == []
    assert table.guard.received == []
    ours = [e for e in table.live.values() if e.ours and e is not table.guard]
    assert [e for e in ours if signal.SIGKILL not in e.received] == []


SEEDED = settings(derandomize=True, deadline=None, max_examples=300)
MACHINES = given(st.randoms(use_true_random=True), st.booleans(), st.booleans())


@SEEDED
@MACHINES
def test_every_descendant_ends_and_no_stranger_is_signalled(rng, macos, from_guard):
    end(machine(rng, macos, from_guard)[0], from_guard)


@SEEDED
@MACHINES
def test_no_wrong_answer_brings_in_an_older_process(rng, macos, from_guard):
    table, older = machine(rng, macos, from_guard)
    for entry in [*older, *(table.live[pid] for pid in (0, 1) if pid in table.live)]:
        entry.group, entry.marked, entry.denied = table.guard.pid, True, False
        entry.parent = table.guard.pid
    end(table, from_guard)


def test_no_other_module_sends_a_signal():
    senders = {"kill", "killpg", "send_signal", "terminate", "suspend", "resume", "pthread_kill"}
    found = {
        path.name
        for path in Path(pinprobe.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in senders
    }
    assert found == {"signals.py"}
