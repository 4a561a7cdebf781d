"""How planning, judging and rendering grow from 100 pairs to 1,000.

    python benchmarks/scale.py [--matrix FILE] [--out DIR] [--pair ID]...

It copies a finished run's records under new ids, and exits 1 if the ratio is over the limit.
"""

import argparse
import gc
import json
import statistics
import tempfile
import time
from itertools import cycle
from pathlib import Path

from pinprobe.config.matrix import Matrix, load
from pinprobe.model.job import Pair
from pinprobe.model.record import Record
from pinprobe.runner import pipeline
from pinprobe.runner.plan import Options, make_plan
from pinprobe.store import records as store

FEW, MANY = 100, 1000
LIMIT = 12


def originals(matrix: Matrix, out: Path, names: list[str]) -> list[Record]:
    """Each pair's fullest record."""
    stored = store.load([out]).records
    fullest = [
        max(stored[name], key=lambda record: len(record.results))
        for name in names or matrix.by_id
        if stored[name]
    ]
    for result in (result for record in fullest for result in record.results if result.source):
        result.source = str(matrix.folder / str(result.source))
    return [record for record in fullest if record.results]


def table(pair: Pair, name: str) -> str:
    keys = {
        "id": name,
        "tensorflow": pair.framework.text,
        "plugin": pair.plugin.text if pair.plugin else None,
        "extra": [pin.text for pin in pair.extra],
        **pair.model_dump(include={"python", "platform", "baseline"}),
    }
    keys |= {f"env.{variable}": value for variable, value in pair.env.items()}
    return "[[pair]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items() if v)


def lay_out(folder: Path, matrix: Matrix, records: list[Record], count: int) -> Path:
    """The matrix's own pairs stay, since the copies name them as baselines."""
    text = f"find_links = {json.dumps(matrix.find_links)}\n"
    text += "".join(table(pair, pair.id) for pair in matrix.pairs)
    for record in records:
        store.save(folder / "reports", record)
    for number, record in zip(range(count - len(matrix.pairs)), cycle(records)):
        text += table(matrix.pair(record.pair), f"copy-{number}")
        store.save(folder / "reports", record.model_copy(update={"pair": f"copy-{number}"}))
    (folder / "matrix.toml").write_text(text, encoding="utf-8")
    return folder / "matrix.toml"


def seconds(path: Path) -> float:
    gc.collect()
    start = time.process_time()
    plan = make_plan(Options(matrix=path))
    report = pipeline.publish(plan.matrix, plan.out)
    taken = time.process_time() - start
    if not all(row.cells for row in report.pairs if row.id.startswith("copy-")):
        raise SystemExit("The records are not current. Run `pinprobe run` again.")
    return taken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matrix", type=Path, default=Path("matrix.toml"))
    parser.add_argument("--out", type=Path)
    parser.add_argument("--pair", action="append", default=[], help="copy only this one")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    matrix = load(args.matrix)
    records = originals(matrix, args.out or matrix.folder / "reports", args.pair)
    if not records:
        raise SystemExit("There are no records to copy. Run `pinprobe run` first.")
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (lay_out(Path(scratch, str(n)), matrix, records, n) for n in (FEW, MANY))
        seconds(few)  # Imports and compiled templates would flatter the ratio.
        ratios = []
        for _ in range(args.rounds):
            # As long is spent on the few as on the many, before and after, so that drift cancels.
            before = [seconds(few) for _ in range(MANY // FEW // 2)]
            long = seconds(many)
            short = statistics.mean(before + [seconds(few) for _ in before])
            ratios.append(long / short)
            print(f"{FEW} pairs {short:.2f} s, {MANY} pairs {long:.2f} s: {ratios[-1]:.1f} times")
    print(f"Median: {statistics.median(ratios):.1f} times. The limit is {LIMIT}.")
    return int(statistics.median(ratios) > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
