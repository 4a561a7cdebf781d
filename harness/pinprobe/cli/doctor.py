"""Probe an environment that you already have, without changing it.

examples:
  pinprobe doctor
  pinprobe doctor ~/miniforge3/envs/tf/bin/python --check numerics
  pinprobe doctor .venv --workload train.py --soak 30m
"""

import argparse
from pathlib import Path

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "python", nargs="?", metavar="PYTHON", help="or its environment (default: the active one)"
    )
    shared.add_probing(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep a full report here")
    parser.add_argument("--strict", action="store_true", help="exit 1 unless it is sound")
    shared.add_json(parser)


def execute(args: argparse.Namespace) -> int:
    from pinprobe.pipeline import run as pipeline
    from pinprobe.pipeline.doctor import examine
    from pinprobe.report.render import doctor
    from pinprobe.report.render.progress import Progress
    from pinprobe.support.text import printable

    report = examine(args.python, shared.probing_options(args), Progress())
    answer = "\n".join(map(printable, doctor.lines(report.pairs[0])))
    print(report.model_dump_json(indent=1) if args.json else answer)
    return pipeline.exit_code(report.pairs, args.strict)
