"""Train on one device and on many, each in a process of its own, and compare the two."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from pinprobe.execution.probe import Order
from pinprobe.execution.rig import Outcome, Rig
from pinprobe.model.events import Skipped
from pinprobe.model.job import Workload
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.model.replicas import Mismatch, Replicas, Score, Value
from pinprobe.probe import distance
from pinprobe.verdicts.replicas import mismatches

LOGICAL_CPUS = 8
BUILTIN_QUICK = {"batch_size": 4, "budget": 4, "fit_only": True}
"""Tracing a graph once per replica is the whole cost, and advice on a toy's rate helps no one."""
FEWER_IN_QUICK = {"bilstm": 2}
"""Built-in workloads whose graph takes seconds to trace. The others show what needs eight."""
SIZES = {
    "quick": {"budget": 320, "steps": 32, "epochs": 2},
    "full": {"budget": 2000, "steps": 200, "epochs": 5},
}
"""The most batches to read, and the most global batches in an epoch."""


def measure(rig: Rig, workload: Workload) -> Traces:
    subject = _side(rig, workload, "subject")
    if rig.has_plugin and (subject.failure or mismatches(subject)):
        return Traces(subject=subject, control=_side(rig, workload, "control"))
    return Traces(subject=subject)


def _side(rig: Rig, workload: Workload, side: Side) -> Trace:
    sizes: dict[str, Any] = SIZES[rig.settings.profile]
    if workload.builtin and rig.settings.profile == "quick":
        sizes = BUILTIN_QUICK | {"most": FEWER_IN_QUICK.get(workload.name)}

    def alone(replicas: int) -> Outcome:
        return rig.run(
            side, Order("replicas", workload, {**sizes, "many": False, "replicas": replicas})
        )

    with ThreadPoolExecutor() as pool:
        if workload.form != "step":
            # The likely count, so that both run at once.
            pool.submit(alone, sizes.get("most") or LOGICAL_CPUS)
        many = rig.run(side, Order("replicas", workload, {**sizes, "many": True}, LOGICAL_CPUS))
    replicas = many.trace.one(Replicas)
    if replicas is None:
        return many.trace
    one = alone(replicas.count)
    if one.trace.failure or one.trace.one(Skipped):
        return one.trace
    theirs = {value.name: np.load(one.folder / value.file) for value in one.trace.of(Value)}
    events = [score.line() for score in one.trace.of(Score)]
    for value in many.trace.of(Value):
        got, want = np.load(many.folder / value.file), theirs.get(value.name)
        if want is not None:
            scalars = {} if got.ndim else {"many": float(got), "one": float(want)}
            error = distance.overall(got, want, 1e-8 if got.ndim else 1e-2)
            events.append(Mismatch(name=value.name, error=error, **scalars).line())
    return many.trace.plus(events)
