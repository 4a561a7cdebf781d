"""How much of a script is run. It is decided by counts, so that every side does the same work."""

from __future__ import annotations

import itertools
import threading
from collections import Counter, deque
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Iterator

import numpy as np

from ... import sites
from ...data import draws
from ...interface import backend
from ...loops import Loops
from ...task import Task
from .events import Shortened
from .journal import Journal


@dataclass(frozen=True)
class ShorteningLimits:
    steps: int
    """For one `fit`, or one nest of loops."""
    epochs: int
    steps_per_epoch: int
    work: float
    """Steps times weights. A large model gets fewer steps."""
    copied: float
    """Weights that are handed to the followers. A large model's are handed on less often."""


LIMITS = {
    "quick": ShorteningLimits(256, 128, 32, 3e8, 3e7),
    "full": ShorteningLimits(8192, 2048, 256, 2e10, 1e8),
}
FEWEST_STEPS = 8
REMAINDERS = 24
"""A loader that is cut keeps its length's remainder by this, for gradient accumulation."""
IDLE_TURNS = 1000
"""A loop that has not touched a model in this many turns is left to itself."""


def thinned(numbers: range, most: int) -> list[int]:
    """The first ones, and then some from all the rest, up to the last."""
    if len(numbers) <= most:
        return list(numbers)
    first = most * 2 // 3
    rest = np.linspace(first, len(numbers) - 1, most - first + 1)[1:].round().astype(int)
    return [numbers[index] for index in (*range(first), *rest)]


class Shortening(Loops):
    def __init__(self, task: Task, journal: Journal, keep_epochs: bool) -> None:
        self.limits, self.keep_epochs = LIMITS[task.profile], keep_epochs
        self.paused = 0
        """Above zero inside Keras, where the user's loops belong to a model or a callback."""
        self.calls = self.steps = 0
        """How often the script has used a model, and how often trained one."""
        self.weights = 1
        """In the largest model that it has trained."""
        self.keeps_last = False
        """Whether a loop that is cut reads on to its last item, which may be a short batch."""
        self._loaders: set[int] = set()
        """The lengths of the loaders whose cut has been told."""
        self._cuts: Counter[sites.Site] = Counter()
        self._task, self._journal = task, journal
        self._lengths: list[int] = []
        """Of the loops that are running."""
        self._told: set[tuple[sites.Site, str]] = set()

    def tell(self, text: str, counted: bool = False, site: sites.Site | None = None) -> None:
        site = site or sites.site()
        if (site, text.split()[0]) not in self._told:
            self._told.add((site, text.split()[0]))
            self._task.emit(Shortened(sites.shown(site.file), site.line, text, counted))

    def budget(self, name: str) -> int:
        """The steps that the script may take from here, within the loops that it is in."""
        return max(1, self._in_all(name) // int(np.prod(self._lengths, dtype=float)))

    def stride(self, name: str, weights: int) -> int:
        """Every how many steps the sides' weights are made equal."""
        self.weights = max(self.weights, weights)
        return self._journal.choose(
            f"stride {name}", lambda: 1 + int(self._in_all(name) * weights / self.limits.copied)
        )

    def most_copies(self) -> int:
        """Return for how many steps in a row the leader's whole state is handed on."""
        most = np.clip(2 * self.limits.copied / self.weights, 4, 2 * self.limits.steps)
        return self._journal.choose(f"copies {self.steps.bit_length()}", lambda: int(most))

    def batches(self, length: int, is_shuffled: bool) -> int:
        """Return how many batches a loader gives. A script may need all of those in order."""
        most = self.limits.steps_per_epoch if is_shuffled else self.limits.epochs
        count = length if self.keep_epochs else min(length, most + (length - most) % REMAINDERS)
        if count < length and length not in self._loaders:
            self._loaders.add(length)
            self.tell(f"a loader gave {count} of its {length:,} batches (with the last)", True)
        return count

    def _in_all(self, name: str) -> int:
        most = int(min(self.limits.steps, max(self.limits.work / self.weights, FEWEST_STEPS)))
        return self._journal.choose(f"steps {name}", lambda: most)

    def holds(self, assertion: Any) -> Any:
        """A shortened run can't be expected to reach the accuracy that a script asks for."""
        is_less = (self._told or self._journal.is_compact) and self.steps
        if not is_less or backend().graph() is not None or assertion:
            return assertion
        site = sites.site()
        self.tell("an assertion that fails after so little training was passed over")
        # Followers fail where the leader didn't.
        return self._journal.choose(f"assert {site.line}", lambda: self._journal.leads)

    def over(self, items: Any, again: Callable[[], Any] | None) -> Iterable[Any]:
        in_main = threading.current_thread() is threading.main_thread()
        if self.paused or not in_main or draws.stack() or backend().graph() is not None:
            return items
        return self._cut(items, sites.site())

    def _cut(self, items: Any, site: sites.Site) -> Iterator[Any]:
        name, depth = f"{sites.shown(site.file)}:{site.line}", len(self._lengths)
        length, calls, steps = _length(items), self.calls, self.steps
        turns, done, most = iter(items), 0, None
        self._lengths.append(min(length or 16, self.limits.epochs))
        try:
            for item in turns:
                yield item
                done += 1
                if self.calls > calls and not callable(item):  # A loop over layers is a model.
                    most = self._turns(name, depth, self.steps - steps)
                    break
                if done == IDLE_TURNS:
                    break
            if most is None or (length or most + 1) <= most:
                yield from turns
                return
            self._lengths[depth] = min(self._lengths[depth], most)
            if isinstance(items, range) and not depth:
                self.tell(
                    f"the loop took {most} of its {length:,} turns (with the last)", True, site
                )
                yield from thinned(items[done:], max(1, most - done))
                return
            yield from itertools.islice(turns, max(0, most - done))
            self._cuts[site] += 1
            ahead = self.limits.epochs if self.keeps_last and self._cuts[site] <= 2 else 0
            last = deque(itertools.islice(turns, ahead), maxlen=1)
            yield from last
            most += len(last)
            if length or last or next(turns, self) is not self:
                self.tell(
                    f"the loop was ended after {max(most, done)} turns",
                    not (depth and self.steps > steps),
                    site,
                )
        finally:
            del self._lengths[depth:]

    def _turns(self, name: str, depth: int, steps: int) -> int | None:
        """How many turns a loop gets, once its first has shown what it does."""
        if self.keep_epochs and not (depth and steps):
            return None
        share = self._in_all(name) // int(np.prod(self._lengths[:depth], dtype=float))
        if depth:
            return int(np.clip(share, 2, self.limits.steps_per_epoch))
        return int(np.clip(2 * share // max(steps, 1), 3, self.limits.epochs))


def _length(items: Any) -> int | None:
    try:
        return len(items)
    except (TypeError, NotImplementedError):  # A dataset may not know.
        return None
