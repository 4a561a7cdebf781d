"""The report's tables, as plain text for any renderer to dress."""

from collections.abc import Sequence
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from pinprobe.checks.registry import CHECKS, is_static
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model.base import KINDS
from pinprobe.model.report import Cell, Report, Row, Speed, SpeedTable, Table
from pinprobe.report.answers import Answer
from pinprobe.report.words import PLATFORMS, named, plain
from pinprobe.support.units import duration

NOTHING = "-"
RANKING = (*KINDS, "inconclusive", "measured", "ok", "not-run")
OUTCOMES = {
    "slower": "slower",
    "no-slower": "no slower",
    "too-noisy": "too noisy to decide",
    "not-judged": "not judged: the model is too small",
}


def checks(rows: Sequence[Row]) -> list[str]:
    return [name for name in CHECKS if any(c.check == name for row in rows for c in row.cells)]


def cells_of(row: Row, check: str) -> list[Cell]:
    """Worst first."""
    cells = (cell for cell in row.cells if cell.check == check)
    return sorted(cells, key=lambda cell: RANKING.index(cell.verdict))


def cell_mark(row: Row, cell: Cell) -> str:
    if is_static(cell.check) and row.links and row.links.loads and cell.verdict == "not-run":
        return "links"
    return cell.verdict if cell.applies else "n/a"


def check_mark(row: Row, check: str) -> str:
    """The worst over the check's workloads."""
    return next((cell_mark(row, cell) for cell in cells_of(row, check)), NOTHING)


def overview(shown: Sequence[Answer]) -> Table:
    names = checks([answer.row for answer in shown])
    rows = [
        [a.name, named(a.row.verdict), *(plain(check_mark(a.row, check)) for check in names)]
        for a in shown
    ]
    return Table(title="Is my pair all right?", columns=["pair", "result", *names], rows=rows)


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
            verdicts.setdefault((row.tensorflow, row.plugin), {})[plain(row.verdict)] = None
        lines = [
            [release, *(" / ".join(verdicts.get((release, v), [NOTHING])) for v in versions)]
            for release in releases
        ]
        name = FRAMEWORKS[rows[0].backend].title
        tables.append(
            Table(title=f"{name} against {plugin}", columns=[name, *versions], rows=lines)
        )
    return tables


def sweeps(shown: Sequence[Answer]) -> list[Table]:
    """Pair against batch size, for each workload on which some pair fails to converge."""
    cells = [(a.name, cell) for a in shown for cell in a.row.cells if cell.trainings]
    failed = (c.workload for _, c in cells if any(t.verdict != "ok" for t in c.trainings))
    tables = []
    for workload in dict.fromkeys(failed):
        runs = [
            (name, {t.batch_size: f"{plain(t.verdict)} ({t.epochs} epochs)" for t in c.trainings})
            for name, c in cells
            if c.workload == workload
        ]
        sizes = sorted({size for _, found in runs for size in found})
        tables.append(
            Table(
                title=f"Training of {workload} by batch size",
                columns=["pair", *(f"batch {size}" for size in sizes)],
                rows=[[name, *(found.get(s, NOTHING) for s in sizes)] for name, found in runs],
            )
        )
    return tables


def across_pairs(report: Report) -> list[Table]:
    """One table for each pair that others were timed against, with a column for each workload."""
    groups: dict[tuple[str, str | None], list[SpeedTable]] = {}
    for timed in report.speed_tables:
        groups.setdefault((timed.against, timed.platform), []).append(timed)
    return [_across(*key, same) for key, same in groups.items()]


def _across(against: str, platform: str | None, timed: list[SpeedTable]) -> Table:
    texts: dict[str, dict[str, str]] = {against: {}}
    for table in timed:
        for each in table.pairs:
            text = f"1 ({duration(each.seconds[table.workload])} a step)"
            if each.id != against and each.interval:
                text = f"{each.ratio:.2f} ({_range(each.interval)})"
            texts.setdefault(each.id, {})[table.workload] = text
    workloads = [table.workload for table in timed]
    return Table(
        title=f"Time to train, against {against} on {PLATFORMS.get(platform or '', platform)}",
        columns=["pair", *workloads],
        rows=[[name, *(own.get(w, NOTHING) for w in workloads)] for name, own in texts.items()],
    )


def speeds(row: Row, timed: Sequence[Speed]) -> Table:
    alone = FRAMEWORKS[row.backend].control
    rows = [
        [
            speed.entry,
            alone if speed.against == "cpu" else row.baseline or "the baseline",
            f"{speed.ratio:.2f} ({_range(speed.interval)})",
            OUTCOMES[speed.outcome],
            f"{duration(speed.seconds)} against {duration(speed.seconds / speed.ratio)}",
            " against ".join(map(duration, speed.first_call_seconds)),
        ]
        for speed in timed
    ]
    columns = ["call", "against", "ratio (range)", "outcome", "a step", "the first call"]
    return Table(title="Each call's time", columns=columns, rows=rows)


def _range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}"


def _release_order(text: str) -> tuple[Version, str]:
    with suppress(InvalidVersion):
        return Version(text), text
    return Version("0"), text
