"""Judge the stored records again, with those of other machines' output folders.

examples:
  pinprobe report
  pinprobe report shard-1 shard-2 --strict
"""

import argparse
from pathlib import Path

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", type=Path, metavar="DIR", help="another run's --out")
    shared.add_files(parser)
    shared.add_strict(parser)
    shared.add_verbose(parser)


def execute(args: argparse.Namespace) -> int:
    from pinprobe.config.matrix import load
    from pinprobe.runner import pipeline
    from pinprobe.runner.plan import output_folder

    matrix = load(args.matrix)
    out = output_folder(matrix, args.out)
    return shared.conclude(pipeline.publish(matrix, out, args.folders), args, out)
