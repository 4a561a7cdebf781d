"""The report's tables, as plain text for any renderer to dress."""

import shlex
from collections import Counter
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from pinprobe.checks.registry import CHECKS, is_static
from pinprobe.model.base import FRAMEWORKS, KINDS
from pinprobe.model.report import Finding, Report, Row, Table
from pinprobe.support.units import duration

NOTHING = "-"
RANKING = (*KINDS, "inconclusive", "measured", "ok", "not-run")
BLAMED = {"plugin": "The plugin is to blame.", "tensorflow": "TensorFlow is to blame.", None: ""}


def blamed(row: Row, finding: Finding) -> str:
    if row.backend == "tensorflow" or finding.blames is None:
        return BLAMED[finding.blames]
    name = FRAMEWORKS[row.backend]
    if finding.blames == "tensorflow":
        return f"Keras or {name} is to blame."
    return BLAMED["plugin"] if row.plugin else f"{name}'s code for the device is to blame."


def _culprit(row: Row) -> str:
    blames = row.findings[0].blames if row.findings else None
    return row.backend if blames == "tensorflow" else blames or NOTHING


def names(report: Report) -> list[str]:
    """Each row's name: its id, and its machine where the pair ran on several."""
    counts = Counter(row.id for row in report.pairs)
    return [
        f"{row.id} on {row.machine.processor} {row.machine.id}"
        if counts[row.id] > 1 and row.machine
        else row.id
        for row in report.pairs
    ]


def check_verdict(row: Row, check: str) -> str:
    """The worst over the check's workloads."""
    cells = [cell for cell in row.cells if cell.check == check]
    verdict = min((cell.verdict for cell in cells), key=RANKING.index, default=NOTHING)
    if is_static(check) and row.links and row.links.loads and verdict in ("ok", "not-run"):
        return "links"
    if cells and all(cell.summary.startswith("Not applicable") for cell in cells):
        return "n/a"
    return verdict


def overview(report: Report) -> Table:
    checks = [
        c for c in CHECKS if any(cell.check == c for row in report.pairs for cell in row.cells)
    ]
    rows = [
        [
            name,
            row.verdict,
            _culprit(row),
            row.device or NOTHING,
            *(check_verdict(row, check) for check in checks),
        ]
        for name, row in zip(names(report), report.pairs, strict=True)
    ]
    return Table(
        title="Compatibility", columns=["pair", "verdict", "blames", "device", *checks], rows=rows
    )


def release_grids(report: Report) -> list[Table]:
    """TensorFlow releases against a plugin's, for each plugin with several of both or Apple's."""
    tables = []
    for plugin in dict.fromkeys(row.plugin_name for row in report.pairs if row.plugin_name):
        rows = [row for row in report.pairs if row.plugin_name == plugin]
        releases = sorted({row.tensorflow for row in rows}, key=_release_order)
        versions = sorted({row.plugin or "" for row in rows}, key=_release_order)
        if plugin != "tensorflow-metal" and min(len(releases), len(versions)) < 2:
            continue
        verdicts: dict[tuple[str, str | None], dict[str, None]] = {}
        for row in rows:
            verdicts.setdefault((row.tensorflow, row.plugin), {})[row.verdict] = None
        lines = [
            [release, *(" / ".join(verdicts.get((release, v), [NOTHING])) for v in versions)]
            for release in releases
        ]
        name = FRAMEWORKS[rows[0].backend]
        tables.append(
            Table(title=f"{name} against {plugin}", columns=[name, *versions], rows=lines)
        )
    return tables


def sweeps(report: Report) -> list[Table]:
    """For each workload, pair against batch size."""
    cells = [
        (name, cell)
        for name, row in zip(names(report), report.pairs, strict=True)
        for cell in row.cells
        if cell.trainings
    ]
    tables = []
    for workload in dict.fromkeys(cell.workload for _, cell in cells):
        runs = [
            (name, {t.batch_size: f"{t.verdict} ({t.epochs} epochs)" for t in cell.trainings})
            for name, cell in cells
            if cell.workload == workload
        ]
        sizes = sorted({size for _, found in runs for size in found})
        tables.append(
            Table(
                title=f"Convergence of {workload}",
                columns=["pair", *(f"batch {size}" for size in sizes)],
                rows=[[name, *(found.get(s, NOTHING) for s in sizes)] for name, found in runs],
            )
        )
    return tables


def speeds(row: Row) -> Table:
    columns = ["workload", "entry", "against", "ratio", "interval", "outcome", "step", "first call"]
    rows = [
        [
            *(speed.workload, speed.entry, speed.against, f"{speed.ratio:.2f}"),
            f"{speed.interval[0]:.2f} to {speed.interval[1]:.2f}",
            speed.outcome.replace("-", " "),
            duration(speed.seconds),
            " against ".join(map(duration, speed.first_call_seconds)),
        ]
        for speed in row.speed
    ]
    return Table(title="Speed (above 1 is slower)", columns=columns, rows=rows)


def findings(row: Row, most: int) -> list[str]:
    """The worst of them, in a sentence or two each."""
    said = [
        f"{f.kind}{f' on {f.workload}' if f.workload else ''}: {f.summary} {blamed(row, f)}"
        for f in row.findings[:most]
    ]
    more = len(row.findings) - most
    return [*said, f"{more} more findings are in the full report."] if more > 0 else said


def diagnose_command(row: Row) -> str:
    return f"pinprobe diagnose {shlex.quote(row.id)}"


def _release_order(text: str) -> tuple[Version, str]:
    with suppress(InvalidVersion):
        return Version(text), text
    return Version("0"), text
