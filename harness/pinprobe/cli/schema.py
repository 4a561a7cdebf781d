"""Print the JSON Schema of report.json or of matrix.toml.

examples:
  pinprobe schema report
  pinprobe schema matrix > matrix.schema.json
"""

import argparse
import json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", choices=("report", "matrix"))


def execute(args: argparse.Namespace) -> int:
    from pinprobe.report.schemas import schema

    print(json.dumps(schema(args.file), indent=2))
    return 0
