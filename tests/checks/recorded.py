"""Events as a probe would record them, for the pure verdict logic."""

import json
from dataclasses import is_dataclass
from datetime import UTC, datetime

from pinprobe.checks.cells import judge_result
from pinprobe.model.record import Result, Trace
from pinprobe.worker.protocol import Event

RUNTIME = {
    "python": "3.11.7",
    "tensorflow": "2.15.1",
    "keras": "2.15.0",
    "devices": [{"type": "CPU"}],
    "plugin_kernels": 0,
    "tf32": False,
}


def as_stored(event):
    """So that a test may write a nested record as a dict."""
    line = {"event": event.tag, **vars(event)} if isinstance(event, Event) else event
    return json.loads(json.dumps(line, default=lambda v: vars(v) if is_dataclass(v) else list(v)))


def trace(*events, **fields):
    lines = [as_stored(event) for event in events]
    return Trace(
        events=lines, **{"runtime": RUNTIME, "packages": {"tensorflow": "2.15.1"}, **fields}
    )


def result(check, subject, **fields):
    defaults = {"workload": "w.py", "source": "w.py", "has_plugin": "control" in fields}
    return Result(
        check=check,
        subject=subject,
        date=datetime.now(UTC),
        baseline_id="base",
        **defaults | fields,
    )


def judged(check, subject, **fields):
    return judge_result(result(check, subject, **fields))


def found(judgement):
    return [(finding.kind, finding.blames) for finding in judgement.findings]
