"""Read one side of a comparison. No matrix is needed, since last week's may be gone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from pinprobe.model.base import Model
from pinprobe.model.job import Pair, Pin
from pinprobe.model.record import Record
from pinprobe.model.report import Report, Row
from pinprobe.report.rows import judge_pair
from pinprobe.store import records as store
from pinprobe.store.present import Present, gather
from pinprobe.support.errors import BadInput

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Snapshot:
    rows: list[Row]
    pins: dict[str, str] = field(default_factory=dict)
    """Each pair's digest. A single run has these, and lacks the pairs' `env`."""


def read(folder: Path) -> Snapshot:
    if (folder / "report.json").exists():
        return Snapshot(_load(Report, folder / "report.json").pairs)
    records = [_load(Record, path) for path in sorted(folder.glob(f"*/{store.RECORD}"))]
    if records:
        return Snapshot(list(map(_row, records)), {r.pair: r.pins for r in records})
    if (folder / "runs").is_dir():
        raise BadInput(
            f"{folder} has runs but no report.json. Write it with `pinprobe report --out`, "
            "or name one of the folders in its runs/."
        )
    what = "holds no report and no records" if folder.is_dir() else "is not a folder"
    raise BadInput(f"{folder} {what}. Name a run's --out, or a folder in its runs/.")


def _load(model: type[M], path: Path) -> M:
    if not path.is_file() or path.stat().st_size > store.LARGEST:
        raise BadInput(f"{path} is not a plain file of under 200 MB. Name another run.")
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        why = error.errors()[0]["msg"]
        raise BadInput(f"{path} can't be read ({why}). Name another run.") from None


def _row(record: Record) -> Row:
    """Return a record's row, judged with the pins and workloads that it ran with."""
    present = Present(
        pins={result.baseline_id or "": result.baseline_pins for result in record.results},
        code=lambda result: result.code,
        machine=record.machine.id,
        variables=record.variables,
    )
    plugins = record.lock.plugin_packages if record.lock else []
    pair = Pair(
        id=record.pair,
        framework=Pin(name="tensorflow", text=""),
        plugin=Pin(name="The plugin", text="") if plugins else None,
    )
    try:
        return judge_pair(pair, gather([record], present), present)
    except (ValueError, LookupError, ArithmeticError, TypeError):
        raise BadInput(
            f"The record of {record.pair} in run {record.run} holds events that can't be judged. "
            "Name another run."
        ) from None
