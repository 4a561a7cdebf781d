"""Tell what `list` and `clean` found."""

from collections.abc import Iterator, Sequence

from pinprobe.model.inventory import Cleaned, Folder, Inventory
from pinprobe.report.document.blocks import Block, Section, Tabular, Text
from pinprobe.report.document.pairs import NOTHING
from pinprobe.report.words import count
from pinprobe.support.units import size

SHARED = "uv's cache shares most of an environment's files; `uv cache clean` frees them."


def blocks(inventory: Inventory) -> Iterator[Block]:
    rows = [
        [
            *(pair.id, " ".join(pair.pins), pair.python or NOTHING, pair.platform or NOTHING),
            size(pair.environment.bytes) if pair.environment else "not built",
        ]
        for pair in inventory.pairs
    ]
    columns = ["pair", "pins", "Python", "platform", "environment"]
    yield Section("Pairs", [Tabular(columns, rows)])
    own = {pair.environment.path: pair.environment for pair in inventory.pairs if pair.environment}
    yield Text(f"This matrix has {_count(list(own.values()), 'environment')}.")
    if others := inventory.other_environments:
        yield Text(f"The cache holds {_count(others, 'other environment')}.")
    if unused := inventory.unused_environments:
        yield Text(f"`pinprobe clean` would remove {_count(unused, 'environment')}.")


def removed(cleaned: Cleaned) -> Iterator[Block]:
    folders = [*cleaned.environments, *cleaned.runs]
    for folder in folders:
        yield Text(f"{size(folder.bytes):>10}  {folder.path}")
    what = f"{_count(cleaned.environments, 'environment')} and {_count(cleaned.runs, 'run')}"
    done = "Removed" if cleaned.removed else "Would remove"
    yield Text(f"{done} {what}." if folders else "There is nothing to remove.")
    if cleaned.environments:
        yield Text(SHARED)


def _count(folders: Sequence[Folder], noun: str) -> str:
    total = size(sum(folder.bytes for folder in folders))
    return f"{count(len(folders), noun)} ({total})" if folders else f"no {noun}"
