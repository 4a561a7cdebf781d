"""Probe the matrix's pairs, and write the report.

examples:
  pinprobe run
  pinprobe run --pair 2.12-0.8.0 --check numerics
  pinprobe run --workload train.py --strict
"""

import argparse
import re
from dataclasses import replace

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_files(parser)
    parser.add_argument("--pair", action="append", default=[], metavar="ID", help="repeatable")
    shared.add_probing(parser)
    shared.add_strict(parser)
    shared.add_verbose(parser)
    parser.add_argument("--upgrade", action="store_true", help="resolve the pins anew")
    parser.add_argument("--resume", action="store_true", help="do only what is unfinished")
    parser.add_argument("--shard", type=_shard, metavar="K/N", help="do the Kth of N parts")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--jobs",
        type=int,
        choices=range(1, 17),
        metavar="N",
        help="checks to run at once, never while timing (default: by cores and memory)",
    )


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is no shard. Write 1/3, 2/3 or 3/3.")
    return int(found[1]), int(found[2])


def execute(args: argparse.Namespace) -> int:
    from pinprobe.report.render.progress import ProgressDisplay
    from pinprobe.runner import pipeline
    from pinprobe.runner.plan import make_plan

    options = replace(
        shared.probing_options(args),
        matrix=args.matrix,
        pairs=args.pair,
        upgrade=args.upgrade,
        resume=args.resume,
        shard=args.shard,
        scheduler=args.scheduler,
        jobs=args.jobs,
    )
    plan = make_plan(options)
    report = pipeline.run(plan, options, ProgressDisplay())
    return shared.conclude(report, args, plan.out, {pair.id for pair in plan.pairs})
