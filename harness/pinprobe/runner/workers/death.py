"""Say why a worker died, and at which of the user's lines, from its exit status and its output."""

import os
import re
import signal
from pathlib import Path
from typing import Any

from pinprobe.checks.failures import FRAME, NOT_THE_USERS

FATAL = "Fatal Python error: "
THREAD = re.compile(r"(?m)^(?=(?:Current t|T)hread 0x)")
OURS = re.compile(r"pinprobe>?/worker/")
TELLING = re.compile(r"^\w*(Error|Exception)\b|^F\d{4} |: F |ERROR|Check failed|what\(\)|Assertion")
"""A line that reports a fault. TensorFlow's `E` lines are routine, even in a healthy run."""
LINES_SEARCHED, FRAMES_KEPT = 40, 8


def describe(status: int, output: str, script: Path | None) -> dict[str, Any]:
    """Return the fields of the `Failure`. `script` is the user's file, if there is one."""
    if status < 0:
        names = {int(number): number.name for number in signal.Signals}
        cause, message = "signal", f"killed by {names.get(-status, f'signal {-status}')}"
    else:
        cause, message = "exit", f"exited with status {status}"
    output = re.sub(r"(?m)^Extension modules: .*", "", output)
    before, fatal, dump = output.rpartition(FATAL) if FATAL in output else (output, "", "")
    if reason := _reason(before, aborted=status == -signal.SIGABRT):
        message += f', after printing "{reason}"'
    title, *threads = THREAD.split(dump)
    # Python lists the main thread last. A thread of TensorFlow's own has no stack here.
    threads.reverse()
    threads.sort(key=lambda thread: not thread.startswith("Current"))
    places = next(filter(None, (_places(t, script.parent) for t in threads)), []) if script else []
    stack = before[-1500:] + fatal + title + "".join(map(_shortened, threads))[:6000]
    return {"cause": cause, "message": message, "stack": stack, "places": places}


def _reason(output: str, aborted: bool) -> str:
    """Native code prints why just before it aborts. Other deaths may follow an earlier error."""
    lines = output.strip().splitlines()[-LINES_SEARCHED:]
    told = lines if aborted else [line for line in lines if TELLING.search(line)]
    return " ".join(told[-1].split())[:300] if told else ""


def _places(thread: str, folder: Path) -> list[tuple[str, int]]:
    """Return the user's own lines in one thread's stack, outermost first."""
    own = (frame for frame in reversed(FRAME.findall(thread)) if not NOT_THE_USERS.search(frame[0]))
    return [(os.path.relpath(f.replace(".ipynb.py", ".ipynb"), folder), int(n)) for f, n in own]


def _shortened(thread: str) -> str:
    """Keep a stack's innermost frames and the user's, and drop the worker's own."""
    lines = [line for line in thread.splitlines(keepends=True) if not OURS.search(line)]
    users = [line for line in lines[FRAMES_KEPT:] if not NOT_THE_USERS.search(line.strip()[6:])]
    return "".join(lines[:FRAMES_KEPT] + users)
