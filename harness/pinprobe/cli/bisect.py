"""Find the package, and the release of it, where a finding starts between two pairs.

examples:
  pinprobe bisect 2.12-0.8.0 2.14-1.1.0
  pinprobe bisect good bad --check speed --workload train.py
"""

import argparse
from dataclasses import replace

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("good", metavar="GOOD", help="a pair without the finding, older or newer")
    parser.add_argument("bad", metavar="BAD", help="a pair with it")
    shared.add_files(parser)
    shared.add_probing(parser)
    parser.add_argument("--resume", action="store_true", help="accepted: it always resumes")


def execute(args: argparse.Namespace) -> int:
    from pinprobe.diagnosis.bisection.bisect import bisect
    from pinprobe.report.render.progress import ProgressDisplay
    from pinprobe.runner.plan import make_plan
    from pinprobe.support.errors import BadInput
    from pinprobe.support.text import printable

    if args.good == args.bad:
        raise BadInput(f"GOOD and BAD are both {args.good!r}. Name two different pairs.")
    pairs = [args.good, args.bad]
    options = replace(shared.probing_options(args), matrix=args.matrix, pairs=pairs)
    boundary = bisect(make_plan(options), options, ProgressDisplay())
    if args.json:
        print(boundary.model_dump_json(indent=1))
    else:
        skipped = [f"Stepped over {release}: {why}" for release, why in boundary.skipped.items()]
        print("\n".join(map(printable, [boundary.summary, *skipped])))
    return 0
