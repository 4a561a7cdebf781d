"""Probe an environment that you already have, without changing it.

examples:
  pinprobe doctor
  pinprobe doctor ~/miniforge3/envs/tf/bin/python --check numerics
  pinprobe doctor .venv --workload train.py --soak 30m
  pinprobe doctor --whole --workload train.py -- --epochs 30
  pinprobe doctor .venv --whole -m trainer.task -- --size 8
"""

import argparse
from pathlib import Path

from pinprobe.cli import shared
from pinprobe.support.errors import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "python", nargs="?", metavar="PYTHON", help="or its environment (default: the active one)"
    )
    shared.add_probing(parser)
    parser.add_argument("-m", dest="module", metavar="MODULE", help="a workload that is a module")
    parser.set_defaults(arguments=[])
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep a full report here")
    parser.add_argument("--strict", action="store_true", help="exit 1 unless it is sound")
    shared.add_json(parser)
    shared.add_verbose(parser)


def execute(args: argparse.Namespace) -> int:
    from pinprobe.config.schema import WorkloadTable
    from pinprobe.report.render.progress import ProgressDisplay
    from pinprobe.runner import pipeline
    from pinprobe.runner.doctor import examine

    options, tables = shared.probing_options(args), []
    if args.module or args.arguments:
        if len(args.workload) + bool(args.module) != 1:
            raise BadInput("Arguments after -- are for one script. Name it with --workload or -m.")
        path = next(iter(args.workload), None)
        tables = [WorkloadTable(path=path, module=args.module, args=args.arguments)]
    report = examine(args.python, options, ProgressDisplay(), tables)
    shared.show(report, args, args.out)
    return pipeline.exit_code(report.pairs, args.strict)
