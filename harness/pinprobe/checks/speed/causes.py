"""Where a slowdown's time goes: the input pipeline, certain ops, retracing, or the host."""

from dataclasses import dataclass, field

from pinprobe.model.record import Trace
from pinprobe.model.report import Table
from pinprobe.support.units import duration, listing
from pinprobe.worker.tasks.turns import Profiled

INPUT, OPS, TRACING, HOST = "input wait", "op time", "retracing", "idle or host time"
MOST_OPS = 3
SHOWN_OPS = 12


@dataclass
class Cause:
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
    side: str,
    parts: dict[str, float],
) -> Cause:
    """`parts` has the seconds lost by the pipeline ("input") and the model ("cached") alone."""
    mine, other = (
        next((p for p in t.of(Profiled) if p.entry == entry), None) for t in (ours, theirs)
    )
    if mine is None or other is None:
        return Cause()
    profiled = mine.busy is not None and other.busy is not None
    shares = _shares(mine, seconds, profiled), _shares(other, seconds - lost, profiled)
    more = {name: shares[0][name] - shares[1][name] for name in shares[0]}
    # Optimising and loading each new graph is host time, and can be many times the tracing.
    main = TRACING if more[TRACING] > lost / 50 else max(more, key=lambda name: more[name])
    split = entry == "fit" and len(parts) == 2
    pipeline = split and parts["cached"] < lost / 2 < parts["input"]
    cause = Cause(tables=[_table(f"{entry}: time per step", "share", side, *shares)])
    if pipeline or main == INPUT:
        cause.words = ": the loss is in the input pipeline"
    elif main == OPS:
        cause.ops = _slower_ops(mine, other)
        cause.words = f": the loss is in op time, above all {listing(cause.ops)}"
    elif main == TRACING:
        cause.words = f": it retraces, and the tracing alone takes {duration(mine.tracing)} a step"
    elif profiled and ours.runtime and any(d.type != "CPU" for d in ours.runtime.devices):
        cause.words = f": the loss is {HOST}, which includes waiting for the device"
    elif profiled:
        cause.words = f": the loss is {HOST}, outside any op"
    else:
        cause.words = ": it isn't retracing, and one side has no profiler to tell more"
    if split:
        cause.words += (
            f"; of {duration(lost)} lost, the pipeline alone loses "
            f"{duration(max(parts['input'], 0))} and the model "
            f"on cached input {duration(max(parts['cached'], 0))}"
        )
    if profiled:
        cause.tables.append(
            _table(f"{entry}: self time per step", "op type", side, mine.ops, other.ops)
        )
    return cause


def _shares(profile: Profiled, seconds: float, profiled: bool) -> dict[str, float]:
    known = {INPUT: profile.input or 0, OPS: profile.busy or 0} if profiled else {}
    known[TRACING] = profile.tracing
    # The profiler slows what it watches, so the parts may come to more than the timed step.
    scale = min(1, seconds / max(sum(known.values()), 1e-9))
    known = {name: part * scale for name, part in known.items()}
    return {**known, HOST if profiled else "the rest": max(0, seconds - sum(known.values()))}


def _slower_ops(mine: Profiled, other: Profiled) -> list[str]:
    more = {op: seconds - other.ops.get(op, 0) for op, seconds in mine.ops.items()}
    worst = sorted(more, key=lambda op: -more[op])[:MOST_OPS]
    return [op for op in worst if more[op] >= more[worst[0]] / 4]


def _table(
    title: str, key: str, side: str, ours: dict[str, float], theirs: dict[str, float]
) -> Table:
    names = sorted({*ours, *theirs}, key=lambda n: (-max(ours.get(n, 0), theirs.get(n, 0)), n))
    rows = [[n, duration(ours.get(n, 0)), duration(theirs.get(n, 0))] for n in names[:SHOWN_OPS]]
    return Table(title=f"{title}, against the {side}", columns=[key, "pair", side], rows=rows)
