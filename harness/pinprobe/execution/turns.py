"""The harness's end of `probe.turns`: probes that work only when it is their turn."""

import signal
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pinprobe.execution.probe import Order
from pinprobe.execution.rig import Rig
from pinprobe.model.job import Workload
from pinprobe.model.record import Event, Side, Trace

ENTRIES = ("fit", "train_on_batch", "evaluate", "predict", "step")
QUICK_BUILTIN = ("fit", "predict")


def entries_for(rig: Rig, workload: Workload) -> tuple[str, ...]:
    return QUICK_BUILTIN if workload.builtin and rig.settings.profile == "quick" else ENTRIES


class Player:
    """Between turns its process is stopped, so that its thread pools can't spin, nor its input
    pipeline work ahead, on another side's time."""

    def __init__(self, rig: Rig, side: Side, workload: Workload) -> None:
        self.rig, self.side = rig, side
        self.order = Order("turns", workload)
        self.probe = rig.start(side, self.order)
        self.entries: list[str] = []
        self.events: list[Event] = []

    @property
    def failed(self) -> bool:
        return self.probe.failure is not None

    def load(self) -> None:
        self.entries = self._answer().get("entries", [])

    def ask(self, **order: Any) -> dict[str, Any]:
        """An empty answer means that the probe has failed, or that there is nothing to tell."""
        if self.failed:
            return {}
        self.probe.send(**order)
        self.probe.signal(signal.SIGCONT)
        return self._answer()

    def leave(self) -> Trace:
        if not self.failed:
            self.probe.send()
            self.probe.signal(signal.SIGCONT)
            self.probe.wait()
        trace = self.rig.finish(self.side, self.order, self.probe)
        return trace.plus([event.line() for event in self.events])

    def _answer(self) -> dict[str, Any]:
        answer = self.probe.wait("turn")
        if answer is not None:
            self.probe.signal(signal.SIGSTOP)
        return answer or {}


def seat(rig: Rig, workload: Workload, sides: Iterable[Side]) -> dict[Side, Player]:
    """Start the sides. Scripts load one after the other, as they may write their data."""

    def start(side: Side) -> Player:
        player = Player(rig, side, workload)
        player.load()
        return player

    sides = list(sides)
    with ThreadPoolExecutor(1 if workload.form == "script" else None) as pool:
        players = dict(zip(sides, pool.map(start, sides), strict=True))
    if "subject" in players:
        rig.notice(players["subject"].probe.trace())
    return players
