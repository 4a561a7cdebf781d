"""Find the op at fault and a cure, and write a reproducer and a bug report.

examples:
  pinprobe diagnose 2.14-1.1.0
  pinprobe diagnose 2.14-1.1.0 --check numerics --workload train.py
"""

import argparse
from dataclasses import replace

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a pair of the matrix")
    shared.add_files(parser)
    shared.add_probing(parser)
    parser.add_argument("--no-cures", action="store_true", help="only localise, which is quicker")
    parser.add_argument(
        "--with-data",
        action="store_true",
        help="let the reproducer hold the workload's code and values, if the fault needs them",
    )
    parser.add_argument("--resume", action="store_true", help=argparse.SUPPRESS)


def execute(args: argparse.Namespace) -> int:
    from pinprobe.diagnosis import wording
    from pinprobe.diagnosis.diagnose import diagnose
    from pinprobe.report.render.progress import ProgressDisplay
    from pinprobe.runner.plan import make_plan
    from pinprobe.support.text import printable

    options = replace(shared.probing_options(args), matrix=args.matrix, pairs=[args.id])
    found = diagnose(
        make_plan(options), options, ProgressDisplay(), not args.no_cures, args.with_data
    )
    if args.json:
        print(found.model_dump_json(indent=1))
    else:
        print("\n".join(map(printable, wording.paragraphs(found))))
    return 0
