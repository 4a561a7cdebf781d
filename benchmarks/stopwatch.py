"""`pinprobe`, which also writes down when each probe was at work: `stopwatch.py FILE ARGUMENTS`.

A probe is at work from being given a task, which may include its import, until that task ends.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from pinprobe.cli import main
from pinprobe.execution.probe import Order
from pinprobe.execution.rig import Rig

spans: list[tuple[float, float, str]] = []
start, finish, began = Rig.start, Rig.finish, {}


def timed_start(rig: Rig, *arguments: Any) -> Any:
    probe = start(rig, *arguments)
    began[probe] = time.time()
    return probe


def timed_finish(rig: Rig, side: str, order: Order, probe: Any) -> Any:
    workload = order.workload.name if order.workload else ""
    spans.append((began[probe], time.time(), f"{order.module} {workload} {side}"))
    return finish(rig, side, order, probe)


if __name__ == "__main__":
    Rig.start, Rig.finish = timed_start, timed_finish
    code = main(sys.argv[2:])
    Path(sys.argv[1]).write_text(json.dumps(sorted(spans)))
    sys.exit(code)
