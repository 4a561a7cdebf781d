"""The runner's end of `worker.tasks.turns`: workers that work only when it is their turn."""

import contextlib
from collections.abc import Iterable, Iterator

from pinprobe.checks.sides import BusyWorker, Sides, at_once
from pinprobe.model.record import Side, Trace
from pinprobe.worker.protocol import Event
from pinprobe.worker.tasks.turns import Begin, Take, TakeTurns, Turn

ENTRIES = ("fit", "train_on_batch", "evaluate", "predict", "step")
MENTIONS = {
    "train_on_batch": "train_on_batch",
    "evaluate": "evaluate|validation|test_on_batch",
    "predict": "predict",
}
"""What the code of a script has in it if it uses each of these entry points."""


def entries_of(sides: Sides) -> list[str]:
    """Return the entry points to measure. A default run leaves out those that a script lacks."""
    workload = sides.workload
    if sides.shortened:
        # A call of `predict` on a small batch is mostly Keras's own set-up, whatever the model.
        first = next((each for each in sides.settings.workloads if each.builtin), workload)
        return ["fit"] if sides.brief and workload != first else ["fit", "predict"]
    if not (sides.brief and workload and workload.whole and workload.form == "script"):
        return list(ENTRIES)
    return [entry for entry in ENTRIES if sides.mentions(MENTIONS.get(entry, ""))]


class TurnTaker:
    def __init__(self, sides: Sides, side: Side, worker: BusyWorker) -> None:
        self.sides, self.side, self.worker = sides, side, worker
        self.offered: list[str] = []
        self.events: list[Event] = []
        """To be added to its trace."""

    @property
    def failed(self) -> bool:
        return self.worker.failure is not None

    @property
    def entries(self) -> list[str]:
        return [entry for entry in entries_of(self.sides) if entry in self.offered]

    def load(self) -> None:
        self.offered = (self.worker.wait(Turn) or Turn()).entries
        if self.side == "subject" and self.worker.runtime:
            self.sides.seen.accelerated |= self.worker.runtime.accelerated

    def ask(self, message: Begin | Take | None, alone: bool = False) -> Turn:
        """An answer without seconds means that the worker has failed, or has taken no step."""
        self.worker.send(message)
        return self.worker.wait(Turn, alone) or Turn()

    def finish(self) -> Trace:
        self.worker.send(None)
        return self.sides.finish(self.side, self.worker).plus(self.events)


@contextlib.contextmanager
def taking_turns(
    sides: Sides, wanted: Iterable[Side], judged: bool = False
) -> Iterator[dict[Side, TurnTaker]]:
    """Each must be finished before the block ends."""
    with contextlib.ExitStack() as stack:
        takers: dict[Side, TurnTaker] = {}
        # In one order everywhere, since two pairs may each want the other's worker.
        for side in sorted(wanted, key=lambda side: repr(sides.target(side))):
            twin = any(sides.target(side) == sides.target(other) for other in takers)
            own = sides.anew(side) if twin else sides
            worker, _ = stack.enter_context(own.started(side, TakeTurns(judged)))
            takers[side] = TurnTaker(sides, side, worker)
        at_once(TurnTaker.load, takers.values())
        yield dict(sorted(takers.items(), key=lambda item: item[0] != "subject"))
