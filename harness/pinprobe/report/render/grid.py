"""Show the grid: in a terminal, as Markdown, or as a matrix of the pairs that link."""

import json
import re
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console
from rich.text import Text

from pinprobe.model.links import Cell, Grid
from pinprobe.model.report import Table
from pinprobe.report.render.markdown import table as markdown_table
from pinprobe.report.render.terminal import show_table
from pinprobe.support.text import markdown as escape
from pinprobe.support.text import printable

_LEGEND = (
    "Read from the binaries, not run. yes: the plugin finds every library and symbol that it "
    "needs, which doesn't say that it computes correctly. no: it doesn't; the number is that of a "
    "note. -: no Python in common. ?: couldn't be checked."
)
_LINKING = "The pairs that link"
_FEW_CELLS, _FEW_NAMES = 12, 8


@dataclass
class _GridText:
    """What the terminal and Markdown both show, as plain text."""

    title: str
    marks: list[list[str]]
    linking: list[list[str]]
    """Each starts with its heading row."""
    notes: list[tuple[str, list[str]]]
    """A sentence, and the names that go with it."""


def print_grid(grid: Grid, console: Console) -> None:
    shown = _grid_text(grid)
    show_table(_table(shown.marks, shown.title), console)
    console.print(Text(_LEGEND + "\n"))
    if len(shown.linking) > 1:
        show_table(_table(shown.linking, _LINKING), console)
    for number, (sentence, names) in enumerate(shown.notes, 1):
        listed = " " + names[0] if len(names) == 1 else "".join(f"\n      {n}" for n in names)
        console.print(Text(f"{number:>2}. {sentence}{listed}"), soft_wrap=True)


def markdown(grid: Grid) -> str:
    shown = _grid_text(grid)
    marks = markdown_table(_table(shown.marks)).replace("| yes ", "| **yes** ")
    parts = [f"## {escape(shown.title)}", marks, _LEGEND]
    if shown.notes:
        notes = (
            f"{number}. {escape(sentence)} {', '.join(map(_code, names))}".rstrip()
            for number, (sentence, names) in enumerate(shown.notes, 1)
        )
        parts.append("\n".join(notes))
    if len(shown.linking) > 1:
        parts += [f"## {_LINKING}", markdown_table(_table(shown.linking))]
    return "\n\n".join(parts) + "\n"


def as_matrix(grid: Grid) -> str:
    lines = ["# The pairs whose binaries link. Run them to learn whether they work."]
    ids: set[str] = set()
    for cell in (cell for cell in grid.cells if cell.loads):
        pair = {"tensorflow": cell.tensorflow_pin, "plugin": cell.plugin_pin}
        if list(pair.values()) != [cell.tensorflow, cell.plugin]:
            name = f"{cell.tensorflow}-{cell.plugin_distribution}-{cell.plugin}"
            name = re.sub(r"[^\w.-]", ".", name) + (f"-{len(ids)}" if name in ids else "")
            ids.add(name)
            pair = {"id": name, **pair}
        pair["platform"] = grid.platform
        lines += ["", "[[pair]]"]
        lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pair.items()]
    return "\n".join(lines) + "\n"


def _grid_text(grid: Grid) -> _GridText:
    rows = [list(cells) for _, cells in groupby(grid.cells, lambda cell: cell.tensorflow_pin)]
    plugins = list(dict.fromkeys(cell.plugin_distribution for cell in rows[0]))
    labels = {cell.plugin_pin: _label(cell, rows[0]) for cell in rows[0]}
    notes: dict[tuple[str, tuple[str, ...]], int] = {}
    marks = [["TensorFlow", *labels.values()]]
    linking = [["TensorFlow", "plugin", "Pythons", "oldest macOS"]]
    for row in reversed(rows):
        few = len(grid.cells) <= _FEW_CELLS
        marks.append([row[0].tensorflow, *(_mark(cell, notes, few) for cell in row)])
        for needs, cells in groupby((cell for cell in row if cell.loads), _needs):
            linking.append(
                [row[0].tensorflow, ", ".join(labels[c.plugin_pin] for c in cells), *needs]
            )
    return _GridText(
        f"TensorFlow and {', '.join(plugins)} on {grid.platform}",
        marks,
        linking if grid.platform == "macos-arm64" else [row[:-1] for row in linking],
        [(printable(text), list(map(printable, names))) for text, names in notes],
    )


def _label(cell: Cell, row: list[Cell]) -> str:
    """The version, with as much more as tells it from the other columns."""
    if sum(other.plugin_distribution == cell.plugin_distribution for other in row) == len(row):
        twins = sum(other.plugin == cell.plugin for other in row)
        return cell.plugin if twins == 1 else printable(cell.plugin_pin)
    return f"{cell.plugin_distribution} {cell.plugin}"


def _mark(cell: Cell, notes: dict[tuple[str, tuple[str, ...]], int], few: bool) -> str:
    if cell.loads or not cell.pythons:
        return "yes" if cell.loads else "-"
    if cell.loads is None:
        return f"? {notes.setdefault((f'Not checked: {cell.reason}', ()), len(notes) + 1)}"
    names = tuple(cell.demangled[: _FEW_NAMES if few else 1])
    sentence = "Missing:"
    if not few:
        sentence = "First missing:"
    elif len(names) < len(cell.demangled):
        sentence = f"Missing {len(cell.demangled)} (--json lists all), among them:"
    return f"no {notes.setdefault((sentence, names), len(notes) + 1)}"


def _needs(cell: Cell) -> tuple[str, str]:
    return ", ".join(cell.pythons), cell.oldest_macos or ""


def _table(rows: list[list[str]], title: str = "") -> Table:
    return Table(title=title, columns=rows[0], rows=rows[1:])


def _code(name: str) -> str:
    return f"`{name.replace('`', chr(39))}`"
