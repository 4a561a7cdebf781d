"""What every format says first: about the platforms, and about each pair."""

import shlex
from collections import Counter
from dataclasses import dataclass

from pinprobe.checks.registry import is_static
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model.report import Report, Row
from pinprobe.report.causes import Cause, baseline_of, causes
from pinprobe.report.recommend import SERIOUS
from pinprobe.report.words import machine_of
from pinprobe.support.units import listing


@dataclass(frozen=True)
class NextStep:
    text: str
    command: str | None = None


@dataclass(frozen=True)
class Answer:
    row: Row
    name: str
    """Its id, and its machine where the pair ran on several."""
    baseline: Row | None
    causes: list[Cause]
    lead: str
    """Whether it is all right, and if not, the worst cause."""
    step: NextStep | None


def answers(report: Report) -> list[Answer]:
    counts, made = Counter(row.id for row in report.pairs), []
    for row in report.pairs:
        name = row.id
        if counts[row.id] > 1 and row.machine:
            name = f"{row.id} on {row.machine.processor} {row.machine.id}"
        baseline = baseline_of(row, report.pairs)
        found = causes(row, baseline)
        made.append(Answer(row, name, baseline, found, _lead(row, found), _step(row, report)))
    return made


def is_elsewhere(row: Row) -> bool:
    """Whether it has no result because it is for another platform."""
    here = row.machine.platform if row.machine else None
    return row.verdict == "not-run" and None not in (here, row.platform) and here != row.platform


def platforms(report: Report) -> list[NextStep]:
    """What the recommendation leaves open: the pairs of the other platforms."""
    steps = []
    for platform in dict.fromkeys(row.platform for row in report.pairs):
        rows = [row for row in report.pairs if row.platform == platform]
        start = f"For {machine_of(platform)}"
        if platform in (None, report.platform):
            continue
        if ran := [row for row in rows if row.packages]:
            good = [r.id for r in ran if not r.kinds & SERIOUS and r.verdict != "inconclusive"]
            found = f"these passed: {listing(good)}" if good else "no pair that ran has passed"
            steps.append(NextStep(f"{start}, {found}. A report made there chooses among them."))
        elif any(map(is_elsewhere, rows)):
            text = f"{start} there is no answer here, since nothing was run on one. There, run:"
            steps.append(NextStep(text, _command(report, "run")))
    return steps


def _command(report: Report, name: str, *arguments: str) -> str | None:
    if report.options is None:
        return None
    return shlex.join(["pinprobe", name, *report.options, *arguments])


def _lead(row: Row, found: list[Cause]) -> str:
    if found:
        return f"{found[0].title}. {found[0].whose}".strip()
    if is_elsewhere(row):
        gpu = " and uses its GPU through Metal" if uses_metal(row) else ""
        links = row.links.summary() if row.links and row.links.applies else ""
        return (
            f"This pair is for {machine_of(row.platform)}{gpu}, so it wasn't run. {links}".strip()
        )
    if row.verdict != "ok":
        return row.reason or ""
    ran = [cell for cell in row.cells if not is_static(cell.check)]
    passed = [cell for cell in ran if cell.verdict == "ok"]
    checks = list(dict.fromkeys(cell.check for cell in passed))
    workloads = list(dict.fromkeys(cell.workload for cell in passed if cell.workload))
    text = "No fault was found."
    if checks:
        text += (
            f" It passed {listing(checks)}" + f" on {listing(workloads)}" * bool(workloads) + "."
        )
    unheld = [
        cell.check + (f" on {cell.workload}" if cell.workload and cell.check in checks else "")
        for cell in ran
        if cell.verdict == "measured"
    ]
    return (
        text
        + f" Measured, but with nothing to decide it: {listing(list(dict.fromkeys(unheld)))}."
        * bool(unheld)
    )


def uses_metal(row: Row) -> bool:
    needs_plugin = FRAMEWORKS[row.backend].plugin_folder is not None
    return row.platform == "macos-arm64" and (bool(row.plugin) or not needs_plugin)


def _step(row: Row, report: Report) -> NextStep | None:
    if row.diagnosis and row.diagnosis.cures:
        cure = row.diagnosis.cures[0]
        return NextStep(f"A cure, proved by running it: {cure.summary}", "\n".join(cure.lines))
    step = None
    if row.findings and row.packages and not row.diagnosis:
        step = NextStep("To find the cause and a cure:", _command(report, "diagnose", row.id))
    elif is_elsewhere(row):
        text = f"To get a result, run this on {machine_of(row.platform)}:"
        step = NextStep(text, _command(report, "run", "--pair", row.id))
    elif row.verdict in ("not-run", "inconclusive"):
        step = NextStep(
            "To run it again:" if row.cells else "To run it:",
            _command(report, "run", "--pair", row.id),
        )
    elif row.kinds & SERIOUS and report.recommended:
        step = NextStep(f"Install {report.recommended} instead.", report.recommendation.command)
    return step if step and step.command else None
