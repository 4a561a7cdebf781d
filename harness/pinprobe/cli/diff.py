"""Say what changed between two runs: verdicts, packages, OS build and machine.

examples:
  pinprobe diff last-week/ reports/
  pinprobe diff reports/runs/20260105-* reports/runs/20260112-*
"""

import argparse
from pathlib import Path

from pinprobe.cli import shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, help="a run's --out, or one folder of its runs/")
    parser.add_argument("after", type=Path, help="the same, for the later run")
    shared.add_json(parser)


def execute(args: argparse.Namespace) -> int:
    from pinprobe.report.changes import compare
    from pinprobe.report.document import diff
    from pinprobe.report.render import terminal
    from pinprobe.report.snapshots import read

    changes = compare(read(args.before), read(args.after))
    if args.json:
        print(changes.model_dump_json(indent=1))
    else:
        terminal.show(diff.blocks(changes))
    return 0
