"""Tell which releases load together: as blocks, or as a matrix of the pairs that link."""

import json
import re
from itertools import groupby

from pinprobe.model.links import Grid, GridCell
from pinprobe.report.document.blocks import Block, Label, Section, Tabular, Text

_LEGEND = (
    "Read from the binaries, not run. yes: the plugin finds every library and symbol that it "
    "needs, which doesn't say that it computes correctly. no: it doesn't; the number is that of a "
    "note. -: no Python in common. ?: couldn't be checked."
)
_FEW_CELLS, _FEW_NAMES = 12, 8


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


def blocks(grid: Grid) -> list[Block]:
    rows = [list(cells) for _, cells in groupby(grid.cells, lambda cell: cell.tensorflow_pin)]
    plugins = list(dict.fromkeys(cell.plugin_distribution for cell in rows[0]))
    labels = {cell.plugin_pin: _label(cell, rows[0]) for cell in rows[0]}
    notes: dict[tuple[str, tuple[str, ...]], int] = {}
    marks = []
    linking = [["TensorFlow", "plugin", "Pythons", "oldest macOS"]]
    for row in reversed(rows):
        few = len(grid.cells) <= _FEW_CELLS
        marks.append([Label(row[0].tensorflow), *(_mark(cell, notes, few) for cell in row)])
        for needs, cells in groupby((cell for cell in row if cell.loads), _needs):
            linking.append(
                [row[0].tensorflow, ", ".join(labels[c.plugin_pin] for c in cells), *needs]
            )
    head, *links = linking if grid.platform == "macos-arm64" else [row[:-1] for row in linking]
    told = [
        f"{number}. {text} {', '.join(map(_code, names))}".rstrip()
        for (text, names), number in notes.items()
    ]
    table = Tabular(["TensorFlow", *labels.values()], marks, "releases")
    title = f"TensorFlow and {', '.join(plugins)} on {grid.platform}"
    return [
        Section(title, [table, Text(_LEGEND), *map(Text, told)]),
        Section("The pairs that link", [Tabular(head, links)]),
    ]


def _label(cell: GridCell, row: list[GridCell]) -> str:
    """Return a column's name: the version, with whatever tells it from the others."""
    if sum(other.plugin_distribution == cell.plugin_distribution for other in row) == len(row):
        twins = sum(other.plugin == cell.plugin for other in row)
        return cell.plugin if twins == 1 else cell.plugin_pin
    return f"{cell.plugin_distribution} {cell.plugin}"


def _mark(cell: GridCell, notes: dict[tuple[str, tuple[str, ...]], int], few: bool) -> Label:
    if cell.loads or not cell.pythons:
        return Label("yes", "good") if cell.loads else Label("-")
    if cell.loads is None:
        return Label(f"? {notes.setdefault((f'Not checked: {cell.reason}', ()), len(notes) + 1)}")
    names = tuple(cell.demangled[: _FEW_NAMES if few else 1])
    sentence = "Missing:"
    if not few:
        sentence = "First missing:"
    elif len(names) < len(cell.demangled):
        sentence = f"Missing {len(cell.demangled)} (--json lists all), among them:"
    return Label(f"no {notes.setdefault((sentence, names), len(notes) + 1)}", "bad")


def _needs(cell: GridCell) -> tuple[str, str]:
    return ", ".join(cell.pythons), cell.oldest_macos or ""


def _code(name: str) -> str:
    return name if "`" in name else f"`{name}`"
