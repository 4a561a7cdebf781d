"""Show what `list` and `clean` found."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from pinprobe.model.inventory import Cleaned, Folder, Inventory
from pinprobe.model.report import Table
from pinprobe.report.render.tables import NOTHING
from pinprobe.report.render.terminal import show_table
from pinprobe.support.text import printable
from pinprobe.support.units import size

SHARED = "uv's cache shares most of an environment's files; `uv cache clean` frees them."


def show(inventory: Inventory, out: Console) -> None:
    rows = [
        [
            *(pair.id, " ".join(pair.pins), pair.python or NOTHING, pair.platform or NOTHING),
            size(pair.environment.bytes) if pair.environment else "not built",
        ]
        for pair in inventory.pairs
    ]
    columns = ["pair", "pins", "Python", "platform", "environment"]
    show_table(Table(title="Pairs", columns=columns, rows=rows), out)
    own = {pair.environment.path: pair.environment for pair in inventory.pairs if pair.environment}
    _say(out, f"This matrix has {_count(list(own.values()), 'environment')}.")
    if others := inventory.other_environments:
        _say(out, f"The cache holds {_count(others, 'other environment')}.")
    if unused := inventory.unused_environments:
        _say(out, f"`pinprobe clean` would remove {_count(unused, 'environment')}.")


def show_cleaned(cleaned: Cleaned, out: Console) -> None:
    folders = [*cleaned.environments, *cleaned.runs]
    for folder in folders:
        _say(out, f"{size(folder.bytes):>10}  {folder.path}")
    what = f"{_count(cleaned.environments, 'environment')} and {_count(cleaned.runs, 'run')}"
    done = "Removed" if cleaned.removed else "Would remove"
    _say(out, f"{done} {what}." if folders else "There is nothing to remove.")
    if cleaned.environments:
        _say(out, SHARED)


def _count(folders: Sequence[Folder], noun: str) -> str:
    if not folders:
        return f"no {noun}"
    total = size(sum(folder.bytes for folder in folders))
    return f"{len(folders)} {noun}{'' if len(folders) == 1 else 's'} ({total})"


def _say(out: Console, text: str) -> None:
    out.print(Text(printable(text)), soft_wrap=True)
