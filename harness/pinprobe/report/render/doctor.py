"""`pinprobe doctor`'s answer, in plain words."""

from collections.abc import Iterator

from pinprobe.checks.registry import CHECKS
from pinprobe.model.report import Row, Verdict
from pinprobe.report.causes import causes
from pinprobe.report.render import brief
from pinprobe.support.units import listing

ANSWERS: dict[Verdict, str] = {
    "ok": "This environment is sound, as far as these checks can tell.",
    "inconclusive": "It isn't clear whether this environment is sound.",
    "not-run": "Nothing was run, so it isn't known whether this environment is sound.",
    "wont-load": "This environment is broken: its framework can't be imported.",
    "crashes": "This environment isn't sound: it crashes.",
    "hangs": "This environment isn't sound: it hangs.",
    "diverges": "This environment isn't sound: it gets wrong numbers.",
    "leaks": "This environment isn't sound: it leaks memory.",
    "wrong-op": "Some of this environment's ops give wrong results.",
    "replica-mismatch": "This environment trains differently on several replicas than on one.",
    "slower-than-cpu": "This environment's numbers are right, but its plugin slows it down.",
    "plugin-idle": "This environment works, but its plugin does none of the work.",
}
ONLY_FINITE = "It runs and its numbers are finite, but nothing could show that they are right."


def lines(row: Row) -> Iterator[str]:
    unheld = [cell for cell in row.cells if cell.verdict == "measured" and CHECKS[cell.check].first]
    yield ONLY_FINITE if unheld and row.verdict == "ok" else ANSWERS.get(row.verdict, row.verdict)
    yield f"It has {' and '.join(row.requirements)}, on Python {row.python}."
    if row.device:
        yield f"The work was done by: {row.device}."
    yield from (f"- {line}" for line in brief.causes(causes(row, None)))
    advice = dict.fromkeys(line for cell in row.cells for line in cell.advice)
    yield from (
        f"- {line}" for line in [*filter(None, [row.reason]), *row.notes, *row.gaps, *advice]
    )
    passed = [
        c.check + (f" on {c.workload}" if c.workload else "")
        for c in row.cells
        if c.verdict == "ok"
    ]
    if passed:
        yield f"Passed: {listing(passed, 20)}."
    if row.findings:
        yield (
            "To find a cure or a pair that works: run `pinprobe init`, add these pins to "
            "matrix.toml as a pair, and run `pinprobe run` and `pinprobe diagnose`."
        )
