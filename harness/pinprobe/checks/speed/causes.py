"""Where a slowdown's time goes: the input pipeline, certain ops, retracing, or the host."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from pinprobe.model.record import Trace
from pinprobe.model.report import Table
from pinprobe.support.units import duration, listing
from pinprobe.worker.tasks.turns import Profiled

INPUT, OPS, TRACING, HOST = "waiting for input", "running ops", "retracing", "idle or host time"
MOST_OPS = 3
SHOWN_OPS = 12
VARIANT = re.compile(r"^_(?:[A-Z]+|[A-Z][a-z]+)(?=[A-Z][a-z])|Native|Fused|With[A-Z].*|V\d$")
"""What a library adds to an op's name. _MklNativeFusedConv2D and _ZenConv2D both do Conv2D."""


@dataclass
class Explanation:
    words: str = ""
    """The end of the finding's sentence."""
    ops: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def explain(
    entry: str,
    seconds: float,
    lost: float,
    ours: Trace,
    theirs: Trace,
    who: str,
    parts: dict[str, float],
) -> Explanation:
    """`parts` has the seconds lost by the pipeline ("input") and the model ("cached") alone.

    Those were timed apart and don't add up to `lost`, so they choose the words and aren't quoted.
    """
    mine, other = (
        next((p for p in t.of(Profiled) if p.entry == entry), None) for t in (ours, theirs)
    )
    if mine is None or other is None:
        return Explanation()
    profiled = mine.busy is not None and other.busy is not None
    shares = _shares(mine, seconds, profiled), _shares(other, seconds - lost, profiled)
    more = {name: shares[0][name] - shares[1][name] for name in shares[0]}
    # Optimising and loading each new graph is host time, and can be many times the tracing.
    main = TRACING if more[TRACING] > lost / 50 else max(more, key=lambda name: more[name])
    rows = [[name, duration(shares[0][name]), duration(shares[1][name])] for name in more]
    title = f"Where a step of {entry} goes, against the {who}"
    cause = Explanation(tables=[Table(title=title, columns=["part", "this pair", who], rows=rows)])
    split = entry == "fit" and len(parts) == 2
    if main == INPUT:
        cause.words = ": the extra time is in the input pipeline"
    elif split and parts["cached"] < lost / 2 < parts["input"]:
        cause.words = ": the extra time is in the input pipeline, which is slower even on its own"
        cause.tables = []  # The profiler counted the pipeline's time under another part.
    elif main == OPS:
        cause.ops = _slower_ops(mine, other)
        above = f", above all {listing(cause.ops)}" if cause.ops else ""
        cause.words = f": the extra time goes to running ops{above}"
    elif main == TRACING:
        tracing = duration(shares[0][TRACING])
        cause.words = f": it retraces, and the tracing alone takes {tracing} a step"
    elif profiled and ours.runtime and any(d.type != "CPU" for d in ours.runtime.devices):
        cause.words = f": the extra time is {HOST}, which includes waiting for the device"
    elif profiled:
        cause.words = f": the extra time is {HOST}, outside any op"
    else:
        cause.words = ": it isn't retracing, and one of the two has no profiler to tell more"
    if profiled:
        cause.tables.append(_op_table(entry, who, mine, other))
    return cause


def _shares(profile: Profiled, seconds: float, profiled: bool) -> dict[str, float]:
    known = {INPUT: profile.input or 0, OPS: profile.busy or 0} if profiled else {}
    known[TRACING] = profile.tracing
    # The profiler slows what it watches, so the parts may come to more than the timed step.
    scale = min(1, seconds / max(sum(known.values()), 1e-9))
    known = {name: part * scale for name, part in known.items()}
    return {**known, HOST if profiled else "the rest": max(0, seconds - sum(known.values()))}


def _families(profile: Profiled) -> defaultdict[str, dict[str, float]]:
    """Each op's seconds, longest first, under the plain op whose work it does."""
    families: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for op in sorted(profile.ops, key=lambda op: -profile.ops[op]):
        families[VARIANT.sub("", op) or op][op] = profile.ops[op]
    return families


def _extra(mine: Profiled, other: Profiled) -> dict[str, float]:
    """The seconds that each family takes longer here, most first."""
    ours, theirs = _families(mine), _families(other)
    more = {n: sum(ours[n].values()) - sum(theirs[n].values()) for n in sorted({*ours, *theirs})}
    return dict(sorted(more.items(), key=lambda item: -item[1]))


def _slower_ops(mine: Profiled, other: Profiled) -> list[str]:
    more, ours = _extra(mine, other), _families(mine)
    least = max([*more.values(), 0]) / 4
    return [next(iter(ours[name])) for name in list(more)[:MOST_OPS] if more[name] > least]


def _op_table(entry: str, who: str, mine: Profiled, other: Profiled) -> Table:
    more, ours, theirs = _extra(mine, other), _families(mine), _families(other)
    largest = sorted(more, key=lambda name: -abs(more[name]))[:SHOWN_OPS]
    rows = [
        [
            ", ".join(dict.fromkeys([*ours[name], *theirs[name]])),
            *(duration(sum(side[name].values())) for side in (ours, theirs)),
        ]
        for place, name in enumerate(more)
        if place < MOST_OPS or name in largest
    ]
    title = f"The ops of {entry} that differ most from the {who} (a step, summed over threads)"
    return Table(title=title, columns=["ops that do the same work", "this pair", who], rows=rows)
