"""What the pairs of one run on one machine share: environments, baselines and scratch space."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from pinprobe.environments.cache import EnvironmentCache, add_user
from pinprobe.environments.uv import NoEnvironment
from pinprobe.execution import machine
from pinprobe.execution.probe import Bounds, Order, Target
from pinprobe.execution.rig import Memo, Rig
from pinprobe.model.job import Pair, Settings
from pinprobe.model.record import Lock
from pinprobe.support import privacy

IMPORT_ONLY = Order("")


class Bench:
    def __init__(
        self, pairs: Sequence[Pair], settings: Settings, scratch: Path, stop: threading.Event
    ) -> None:
        """`pairs` are all that a baseline may be chosen from, in the matrix's order."""
        self.pairs = {pair.id: pair for pair in pairs}
        self.settings, self.scratch, self.stop = settings, scratch, stop
        self.environments = EnvironmentCache(stop, settings.find_links, settings.upgrade)
        self.memo = Memo()
        self._default: list[Pair | None] = []
        self._choosing = threading.Lock()
        for pair in pairs:
            privacy.remember(pair.env)

    def baseline(self, pair: Pair) -> Pair | None:
        if pair.baseline:
            return self.pairs[pair.baseline]
        with self._choosing:
            if not self._default:
                pairs = list(self.pairs.values())
                self._default = [next((p for p in pairs[:-1] if self._runs(p)), pairs[-1])]
        return self._default[0]

    def is_baseline(self, pair: Pair) -> bool:
        """As far as is known: choosing the default one costs an import, so it waits for a need."""
        default = self._default[0].id if self._default and self._default[0] else None
        others = (other for other in self.pairs.values() if other.id != pair.id)
        return any((other.baseline or default) == pair.id for other in others)

    def lock(self, pair: Pair, asking: Sequence[str] = ()) -> Lock:
        """Raises NoEnvironment. A pair takes its baseline's Python where it can."""
        baseline, python = self.baseline(pair), None
        if baseline and pair.python is None and baseline.id not in (pair.id, *asking):
            with contextlib.suppress(NoEnvironment):
                python = self.lock(baseline, [pair.id, *asking]).python
        return self.environments.lock(pair, python)

    def target(self, pair: Pair) -> Target:
        """Raises NoEnvironment."""
        return self._built(pair, self.lock(pair))

    @contextlib.contextmanager
    def rig(
        self,
        subject: Target,
        logs: Path,
        baseline: Target | None = None,
        has_plugin: bool = False,
        seconds: float = float("inf"),
        alone: bool = False,
        keep: bool = True,
    ) -> Iterator[Rig]:
        """`keep` is for a subject whose outcomes may be asked for again, as a baseline's are."""
        with machine.processor(self.stop, alone):
            bounds = Bounds(
                self.settings.limits, self.scratch, self.stop, time.monotonic() + seconds
            )
            rig = Rig(self.settings, bounds, logs, subject, baseline, has_plugin, self.memo)
            with (
                self.memo.used(subject, keep),
                self.memo.used(baseline, keep=True) if baseline else contextlib.nullcontext(),
                contextlib.closing(rig),
            ):
                yield rig

    def _built(self, pair: Pair, lock: Lock) -> Target:
        with machine.processor(self.stop):
            python = self.environments.python(lock)
        add_user(self.environments.venv(lock), self.settings.matrix)
        return Target(python, pair.env)

    def _runs(self, pair: Pair) -> bool:
        try:
            target = self._built(pair, self.environments.lock(pair))
        except NoEnvironment:
            return False
        with self.rig(target, self.scratch) as rig:
            return rig.run("subject", IMPORT_ONLY).trace.failure is None


@contextlib.contextmanager
def open_bench(
    pairs: Sequence[Pair], settings: Settings, stop: threading.Event | None = None
) -> Iterator[Bench]:
    with machine.scratch() as scratch:
        yield Bench(pairs, settings, scratch, stop or threading.Event())
