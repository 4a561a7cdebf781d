"""What is going on, on standard error: live on a terminal, and plain lines anywhere else."""

import threading
import time
from collections.abc import Sequence
from math import ceil
from types import TracebackType

from rich.console import Group
from rich.live import Live
from rich.text import Text

from pinprobe.checks.cells import judge_result
from pinprobe.checks.registry import CHECKS
from pinprobe.model.job import Pair, Settings
from pinprobe.model.listener import Listener
from pinprobe.model.record import Result
from pinprobe.model.report import Report
from pinprobe.report.document import tables
from pinprobe.report.document.blocks import Section
from pinprobe.report.document.pairs import shown_pairs
from pinprobe.report.render import terminal
from pinprobe.report.words import plain
from pinprobe.support.text import printable

MOST_LINES = 20


class ProgressDisplay:
    def __init__(self) -> None:
        self.console = terminal.console(stderr=True)
        self._lines: dict[str, str] = {}
        self._left, self._quiet_until = "", 0.0
        self._lock = threading.Lock()
        # Drawn only on a change: a spinner would take turns on the processor during timing.
        self._live = Live(console=self.console, auto_refresh=False, transient=True)

    @property
    def listener(self) -> Listener:
        return Listener(self.status, self.result, self.time_left)

    def __enter__(self) -> "ProgressDisplay":
        if self.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if self.console.is_terminal:
            self._live.stop()

    def say(self, text: str) -> None:
        self.console.print(Text(printable(text)), soft_wrap=True)

    def announce(self, pairs: Sequence[Pair], settings: Settings) -> None:
        checks = ", ".join(settings.checks)
        workloads = ", ".join(workload.name for workload in settings.workloads)
        self.say(f"Checks: {checks}. Workloads: {workloads}. Profile: {settings.profile}.")
        self.say("Each pair that suits this machine gets a virtualenv of about 1.5 GB, once:")
        for pair in pairs[:MOST_LINES]:
            pins = (f"TensorFlow {p.text}" if p.form == "bare" else p.text for p in pair.pins)
            self.say(f"  {pair.id}: {', '.join(pins)}")
        if len(pairs) > MOST_LINES:
            self.say(f"  and {len(pairs) - MOST_LINES} more")

    def status(self, pair: str, text: str) -> None:
        if not self.console.is_terminal:
            self.say(f"{pair}: {text}")
            return
        with self._lock:
            self._lines[pair] = printable(f"{pair}: {text}")
            if len(self._lines) > MOST_LINES:
                del self._lines[next(name for name in self._lines if name != pair)]
            texts = [*self._lines.values(), self._left]
            lines = (Text(line, no_wrap=True, overflow="ellipsis") for line in texts)
            self._live.update(Group(*lines), refresh=True)

    def result(self, pair: str, result: Result) -> None:
        cell = judge_result(result).cell
        where = f" on {cell.workload}" if cell.workload else ""
        outcome = f"{plain(cell.verdict)} ({cell.seconds:.0f} s)"
        if cell.verdict == "not-run":
            outcome = "left out"
        self.status(pair, f"{cell.check}{where}: {outcome}")

    def time_left(self, seconds: float) -> None:
        self._left = f"About {ceil(seconds / 60)} min left." if seconds > 30 else ""
        if self._left and not self.console.is_terminal and time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + 60
            self.say(self._left)

    def interim(self, report: Report) -> None:
        first = tables.overview([pair for pair in shown_pairs(report) if not pair.is_elsewhere])
        names = ", ".join(name for name, check in CHECKS.items() if check.first)
        title = f"After {names}; the slower checks follow"
        terminal.show([Section(title, [first])], out=self.console)
