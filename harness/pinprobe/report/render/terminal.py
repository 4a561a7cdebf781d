"""The report in a terminal. Every string goes in as Text, so none is read as markup."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from pinprobe.model.base import KINDS
from pinprobe.model.report import Report, Row, Table
from pinprobe.report.render import tables
from pinprobe.support.text import printable

STYLES = {"ok": "green", "inconclusive": "yellow", "measured": "cyan", "not-run": "dim"}
STYLES |= {"yes": "green", "no": "red"}
STYLES |= {kind: "bold red" if n <= KINDS.index("leaks") else "red" for n, kind in enumerate(KINDS)}
MOST_FINDINGS = 4
PIPED_WIDTH = 200


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


def show(report: Report, out: Console) -> None:
    _recommendation(report, out)
    show_table(tables.overview(report), out)
    for table in [*tables.release_grids(report), *tables.sweeps(report)]:
        show_table(table, out)
    explain(report, out)


def show_table(table: Table, out: Console) -> None:
    """A table too wide for the screen is split, with its first column repeated."""
    lines = [[printable(cell) for cell in line] for line in (table.columns, *table.rows)]
    widths = [max(len(cell) for cell in column) + 3 for column in zip(*lines, strict=True)]
    parts = [[0]]
    for index in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in (*parts[-1], index)) >= out.width:
            parts.append([0])
        parts[-1].append(index)
    out.print(Text(printable(table.title), "bold"))
    for part in parts:
        made = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index in part:
            made.add_column(Text(lines[0][index]), overflow="fold")
        for line in lines[1:]:
            made.add_row(*(Text(line[i], STYLES.get(line[i].split(" ")[0], "")) for i in part))
        out.print(made)
        out.print()


def explain(report: Report, out: Console) -> None:
    for name, row in zip(tables.names(report), report.pairs, strict=True):
        out.print(Text.assemble((printable(name), "bold"), " ", (row.verdict, STYLES[row.verdict])))
        for sentence in _sentences(row):
            out.print(Padding(Text(printable(sentence)), (0, 0, 0, 2), expand=False))
    for problem in report.problems:
        out.print(Text(printable(problem), "yellow"))


def _recommendation(report: Report, out: Console) -> None:
    advice = report.recommendation
    out.print(Text(printable(advice.summary), "bold"))
    for line in filter(None, [advice.reason, advice.command, *advice.caveats[: 2 * MOST_FINDINGS]]):
        out.print(Text(f"  {printable(line)}"), soft_wrap=True)
    for note in report.notes:
        out.print(Text(printable(note), "yellow"))
    out.print()


def _sentences(row: Row) -> list[str]:
    said = tables.findings(row, MOST_FINDINGS)
    said += filter(None, [row.reason, *row.notes])
    said += [f"Not fully checked: {gap}" for gap in row.gaps]
    said += dict.fromkeys(advice for cell in row.cells for advice in cell.advice)
    if row.diagnosis:
        said += [row.diagnosis.summary, *(f"Cure: {c.summary}" for c in row.diagnosis.cures)]
    elif row.findings and row.packages:
        said.append(f"Next: {tables.diagnose_command(row)}")
    if row.verdict == "ok":
        workloads = dict.fromkeys(cell.workload for cell in row.cells if cell.workload)
        checks = dict.fromkeys(
            cell.check for cell in row.cells if cell.verdict in ("ok", "measured")
        )
        said.insert(
            0,
            f"Covers {', '.join(checks)}" + (f" on {', '.join(workloads)}." if workloads else "."),
        )
    return said
