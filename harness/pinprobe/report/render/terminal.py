"""Lay a document out in a terminal. Every string goes in as Text, so none is read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as Styled

from pinprobe.report.document.blocks import (
    Block,
    Bullets,
    Code,
    Depth,
    Label,
    Section,
    Tabular,
    Text,
    as_mark,
    down_to,
)
from pinprobe.support.text import printable

STYLES = {"good": "green", "bad": "bold red", "poor": "yellow", "unsure": "magenta"}
STYLES |= {"read": "cyan", "quiet": "dim", "muted": "dim", "headline": "bold"}
PIPED_WIDTH = 200


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


def show(blocks: Iterable[Block], depth: Depth = Depth.ANSWER, out: Console | None = None) -> None:
    _print(down_to(depth, blocks), out or console(), "")


def _print(blocks: Sequence[Block], out: Console, indent: str) -> None:
    for number, block in enumerate(blocks):
        match block:
            case Text(text, role):
                _sentence(text, STYLES.get(role, ""), out, indent, indent)
            case Bullets(items):
                for item in items:
                    _sentence(item, "", out, f"{indent}- ", f"{indent}  ")
            case Code(text):
                # An indented here-document would not work as it is copied.
                start = "" if "<<" in text else f"{indent}  "
                for line in text.splitlines():
                    out.print(Styled(start + printable(line), "bold"), soft_wrap=True)
            case Tabular():
                _table(block, out)
            case Section():
                if number and not indent:
                    out.print()
                if block.heading:
                    _sentence(block.heading, "bold", out, indent, indent)
                _print(block.blocks, out, f"{indent}  " if block.heading else indent)


def _sentence(text: str, style: str, out: Console, first: str, rest: str) -> None:
    """Print a sentence, wrapped in a terminal. A log keeps it on one line, for searching."""
    styled = Styled(printable(text), style)
    lines = styled.wrap(out, max(20, out.width - len(rest))) if out.is_terminal else [styled]
    for number, line in enumerate(lines):
        line.rstrip()
        out.print(Styled(rest if number else first) + line, soft_wrap=True)


def _table(grid: Tabular, out: Console) -> None:
    """Print a table. One too wide for the screen is split, with its first column repeated."""
    lines = [[*map(as_mark, line)] for line in (grid.columns, *grid.rows)]
    if grid.role == "overview" and sum(_widths(lines)) > out.width:
        lines = _narrow(lines)
    widths, parts = _widths(lines), [[0]]
    for index in range(1, len(widths)):
        wide = sum(widths[i] for i in (*parts[-1], index)) > out.width
        if wide and len(parts[-1]) > 1 and grid.role != "overview":
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        if part is not parts[0]:
            out.print()
        made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index in part:
            made.add_column(Styled(printable(lines[0][index].text)), overflow="fold")
        for marks in ([line[index] for index in part] for line in lines[1:]):
            made.add_row(*(Styled(printable(m.text), STYLES.get(m.tone, "")) for m in marks))
        out.print(made)


def _widths(lines: list[list[Label]]) -> list[int]:
    return [max(len(mark.text) for mark in column) + 3 for column in zip(*lines, strict=True)]


def _narrow(lines: list[list[Label]]) -> list[list[Label]]:
    """Return the overview with one column for all the checks, naming those that didn't pass."""
    head, *rows = lines

    def failed(row: list[Label]) -> Label:
        marks = zip(head[2:], row[2:], strict=True)
        return Label(
            ", ".join(c.text for c, mark in marks if mark.tone in ("bad", "poor", "unsure"))
        )

    return [
        [*head[:2], Label("checks that didn't pass")],
        *([*row[:2], failed(row)] for row in rows),
    ]
