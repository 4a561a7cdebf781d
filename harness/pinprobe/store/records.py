"""Records on disk: `runs/<run id>/<pair id>/record.json`, beside the lock and the logs."""

import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from pinprobe.model.record import Record, Side
from pinprobe.support.errors import BadInput
from pinprobe.support.files import write_whole
from pinprobe.support.privacy import hide, hide_in_json

RECORD = "record.json"
LOCK = "lock.txt"
LARGEST = 200_000_000


def new_run_id() -> str:
    """Return a new id, which sorts after every earlier one."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}"


def require_writable(out: Path) -> None:
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise BadInput(f"{out} is not a folder that can be written to. Choose another with --out.")


def pair_folder(out: Path, run: str, pair: str) -> Path:
    return out / "runs" / run / pair


def save(out: Path, record: Record) -> None:
    write_whole(
        pair_folder(out, record.run, record.pair) / RECORD, hide_in_json(record.model_dump_json())
    )


def save_lock(folder: Path, lines: Sequence[str]) -> None:
    write_whole(folder / LOCK, hide("\n".join(lines)) + "\n")


def remove_run(run: Path) -> None:
    """Remove a run's own files, and its folders unless someone has put other files in them."""
    for folder in run.iterdir():
        if folder.is_dir() and not folder.is_symlink():
            logs = [path for side in get_args(Side) for path in folder.glob(f"*-{side}.log")]
            for path in [*logs, *folder.glob(".*.partial"), folder / LOCK, folder / RECORD]:
                path.unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
    with suppress(OSError):
        run.rmdir()


@dataclass
class Stored:
    records: defaultdict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    corrupt: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By pair and run, what is wrong with each record that can't be read."""


def locate(folders: Sequence[Path]) -> defaultdict[str, list[Path]]:
    """Return each pair's record files."""
    paths = defaultdict(list)
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        for path in sorted(folder.glob(f"runs/*/*/{RECORD}")):
            paths[path.parent.name].append(path)
    return paths


def load(folders: Sequence[Path]) -> Stored:
    return read([path for paths in locate(folders).values() for path in paths])


def read(paths: Sequence[Path]) -> Stored:
    """Return the records in these files, and what is wrong with those that can't be read."""
    stored = Stored()
    for path in paths:
        try:
            record = _read(path)
            stored.records[record.pair].append(record)
        except (OSError, ValueError) as error:
            why = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            stored.corrupt[path.parent.name][path.parent.parent.name] = (
                f"The record {'/'.join(path.parts[-5:])} can't be read ({why})."
            )
    return stored


def _read(path: Path) -> Record:
    if not path.is_file() or path.stat().st_size > LARGEST:
        raise ValueError("it is not a plain file of under 200 MB")
    # Earlier releases stored secrets that this one recognises.
    return Record.model_validate_json(hide_in_json(path.read_text("utf-8")))
