"""Remove the environments that this matrix no longer uses, and the runs with no current result.

examples:
  pinprobe clean --dry-run
  pinprobe clean
  pinprobe clean --pair 2.12-0.8.0
  pinprobe clean --all-environments --all-runs
"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from pinprobe.cli import shared
from pinprobe.support.errors import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_files(parser)
    parser.add_argument("--dry-run", action="store_true", help="only say what would be removed")
    parser.add_argument(
        "--pair",
        action="append",
        default=[],
        metavar="ID",
        help="remove this pair's environment and nothing else; repeatable",
    )
    parser.add_argument(
        "--all-environments", action="store_true", help="every one, other projects' included"
    )
    parser.add_argument(
        "--all-runs", action="store_true", help="also those that hold current results"
    )


def execute(args: argparse.Namespace) -> int:
    from pinprobe.model.inventory import Cleaned
    from pinprobe.report.document import inventory
    from pinprobe.report.render import terminal
    from pinprobe.runner import cleaning
    from pinprobe.runner.inventory import measure

    if args.pair and (args.all_environments or args.all_runs):
        raise BadInput(
            "--pair removes one environment only. Leave out the --all options, or --pair."
        )
    with nullcontext() if args.dry_run else cleaning.no_run_in_progress():
        environments, runs = _choose(args)
        cleaned = Cleaned(
            removed=not args.dry_run,
            environments=list(map(measure, environments)),
            runs=list(map(measure, runs)),
        )
        if not args.dry_run:
            cleaning.remove(environments, runs)
    if args.json:
        print(cleaned.model_dump_json(indent=1))
    else:
        terminal.show(inventory.removed(cleaned))
    return 0


def _choose(args: argparse.Namespace) -> tuple[list[Path], list[Path]]:
    from pinprobe.config.matrix import load
    from pinprobe.report.collector import usual_folder
    from pinprobe.runner import cleaning, inventory

    # The cache outlives every project, so emptying it needs no matrix.
    if args.all_environments and not args.all_runs and not args.matrix.exists():
        return inventory.environments(), []
    matrix = load(args.matrix)
    if args.pair:
        return cleaning.pairs_environments(matrix, args.pair), []
    out = (args.out or usual_folder(matrix)).absolute()
    return (
        inventory.environments()
        if args.all_environments
        else inventory.unused_environments(matrix),
        cleaning.all_runs(out) if args.all_runs else cleaning.old_runs(matrix, out),
    )
