"""Watch the real initializers, samplers and shuffles, whose results shared draws replace.

Two releases may give other numbers, but not another pattern: which draws repeat earlier ones, how
they are spread, and whether each pass over the data has a new order.
"""

from __future__ import annotations

import contextlib
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from .. import sites
from ..observations import Observation, Value

MOST_WEIGHTS, MOST_CALLS = 256, 4
"""How many initial values are watched at one line, and how many draws of anything else."""
FEWEST_FOR_SPREAD = 200
FEWEST_FOR_REPEAT = 4
"""Fewer numbers than this could repeat by chance."""
HEAD = 256
"""How many numbers of a draw are carried out of a compiled step."""


@dataclass(frozen=True)
class DrawSeries:
    """The draws of one kind that one line, or one layer, makes."""

    owner: str
    """A key that starts with a line's name."""
    call: str
    initial: bool = False
    """Whether each draw is for another weight or tensor, as opposed to another step."""


class _Seen:
    watching = False
    seeding = 0
    """Draws may rightly repeat once the script has set its seed again."""

    def __init__(self) -> None:
        self.digests: defaultdict[DrawSeries, dict[str, tuple[Any, ...]]] = defaultdict(dict)
        self.values: defaultdict[DrawSeries, dict[str, Value]] = defaultdict(dict)
        self.taps: dict[DrawSeries, Callable[[], Any]] = {}
        """Each returns what a compiled step has drawn since it was last called."""
        self.probes: dict[DrawSeries, Callable[[], Any]] = {}
        """Each returns what a dataset's function really draws: by element, a list of arrays."""
        self.asked: dict[DrawSeries, None] = {}
        self.unseen: list[str] = []
        """After `observations`, the lines whose real draws were asked for and never seen."""


seen = _Seen()


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """Ignore the draws inside the block, as when loaded weights will overwrite them."""
    before, seen.watching = seen.watching, False
    try:
        yield
    finally:
        seen.watching = before


def note(series: DrawSeries) -> bool:
    """Return whether the series is watched. If so, it is a gap unless `drew` follows."""
    if not (seen.watching and sites.named(series.owner.partition("/")[0])):
        return False
    seen.asked[series] = None
    return True


def wants(series: DrawSeries) -> bool:
    """Note the series, and return whether the real sampler should draw too, for `drew`."""
    most = MOST_WEIGHTS if series.initial else MOST_CALLS
    return note(series) and len(seen.digests.get(series, ())) < most


def drew(series: DrawSeries, real: Any, name: str = "", has_spread: bool = True) -> None:
    """Keep a digest and the moments of a real draw. `name` is a weight's, on every side."""
    flat, digests = np.asarray(real).reshape(-1), seen.digests[series]
    kept = flat[: HEAD if series.initial else 8].astype("float32")
    seeding, shape = (seen.seeding, np.shape(real)) if series.initial else (0, ())
    digest = hashlib.sha256(kept.tobytes()).digest()
    digests[name or str(len(digests))] = seeding, shape, len(kept), digest
    values = seen.values[series]
    if has_spread and flat.size >= FEWEST_FOR_SPREAD and f"mean {name}" not in values:
        flat = flat[:: 1 + flat.size // 100_003].astype("float64")
        spread = float(flat.std())
        # Chance moves two means apart by 1.4 spreads over the root of their count.
        chance = spread * (0.02 + 7 / flat.size**0.5)
        for what, figure in (("mean", flat.mean()), ("spread", spread)):
            label = f"the {what} of its real draws"
            value = Value.of(f"{what} {name}", label, "spread", figure, spread, chance)
            values[value.name] = value


def read_taps() -> None:
    """Call it after each compiled step."""
    for series, read in list(seen.taps.items()):
        if not wants(series):
            del seen.taps[series]
            continue
        real = read()
        if real.size:
            drew(series, real)


def shuffled(series: DrawSeries, orders: Sequence[Sequence[int]]) -> None:
    """Keep the pattern of the orders in which one or two real passes gave numbered items."""
    first, second = list(orders[0]), list(orders[-1])
    facts = {
        "the data is shuffled": first != sorted(first),
        "a pass leaves out or repeats some of the data": any(
            sorted(order) != list(range(len(first))) for order in (first, second)
        ),
    }
    if len(orders) > 1:
        facts["each pass over the data has a new order"] = first != second
    seen.values[series].update({fact: _fact(fact, holds) for fact, holds in facts.items()})


def _fact(statement: str, holds: bool) -> Value:
    return Value.of(statement, statement, "pattern", holds, floor=1)


def _run_probes() -> None:
    while seen.probes:
        series, probe = seen.probes.popitem()
        with contextlib.suppress(Exception):  # It is then one of the unseen.
            draws = [some for some in zip(*probe()) if len(some) == MOST_CALLS]
            same = any(all(np.array_equal(each, some[0]) for each in some) for some in draws)
            fact = "its real draws are the same for every element"
            seen.values[series].update({fact: _fact(fact, same)} if draws else {})


def observations() -> Iterator[Observation]:
    """Yield the pattern of each series so far, at the line that made its layer or its data."""
    _run_probes()
    lacking = (s for s in seen.asked if not (seen.digests.get(s) or seen.values.get(s)))
    lines = filter(None, (sites.named(series.owner.partition("/")[0]) for series in lacking))
    seen.unseen = list(dict.fromkeys(f"{sites.shown(file)}:{line}" for file, line in lines))
    initial = (each for s, some in seen.digests.items() if s.initial for each in some.values())
    counts = Counter(each for each in initial if each[2] >= FEWEST_FOR_REPEAT)
    for series in dict.fromkeys([*seen.digests, *seen.values]):
        values, digests = list(seen.values[series].values()), list(seen.digests[series].values())
        if series.initial:
            repeats = any(counts[each] > 1 for each in digests)
            values.append(_fact("its real draws repeat other ones", repeats))
        elif len(digests) > 2:
            values.append(_fact("its real draws are the same every time", len(set(digests)) == 1))
        site = sites.named(series.owner.partition("/")[0])
        if site:
            key, file = f"pattern {series.owner} {series.call}", sites.shown(site.file)
            yield Observation(key, file, site.line, series.call, values=values, optional=True)
