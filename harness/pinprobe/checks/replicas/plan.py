"""Train on many replicas in a worker of their own, then on one device, and compare the two."""

from dataclasses import replace

from pinprobe.checks.failures import excuse, gist
from pinprobe.checks.replicas.judge import mismatches
from pinprobe.checks.replicas.record import Mismatch, Untested
from pinprobe.checks.sides import Sides
from pinprobe.comparison.comparer import Noise, compare
from pinprobe.frameworks import FRAMEWORKS
from pinprobe.model.record import Failure, Result, Side, Trace, Traces
from pinprobe.worker.observations import FILE, read
from pinprobe.worker.protocol import Event, Gap, Note, Placement, Skipped
from pinprobe.worker.tasks.replicas import OnlyOnCpus, Replicas, Score, Train

SHORTENED = Train(budget=4, batch_size=4)
"""Tracing a graph once per replica is the whole cost, and advice on a toy's rate helps no one."""
REQUESTS = {
    "quick": Train(budget=320, steps=32, epochs=2),
    "full": Train(budget=2000, steps=200, epochs=5),
}
ONE_DEVICE = (
    "The replicas are on the CPU, so the single device that they are compared with is too. "
    "Neither uses the GPU or the plugin."
)


def measure(sides: Sides) -> Traces:
    if not FRAMEWORKS[sides.targets.subject.backend].has_replicas:
        skipped = Skipped("Not applicable: replicas are only built on TensorFlow.")
        return Traces(subject=Trace(events=[skipped]))
    subject = _side(sides, "subject")
    if subject.one(OnlyOnCpus):
        return _on_the_cpu(sides, subject)
    if sides.has_plugin and (subject.failure or mismatches(subject)):
        return Traces(subject=subject, control=_side(sides, "control"))
    return Traces(subject=subject)


def used_logical_cpus(result: Result) -> bool:
    """Return whether the replicas were logical CPUs, where the model hardly matters."""
    replicas = result.subject.one(Replicas)
    return bool(replicas and not replicas.own and result.subject.one(Mismatch))


def _on_the_cpu(sides: Sides, subject: Trace) -> Traces:
    """Run both trainings with the device hidden, or its arithmetic would read as a mismatch."""
    hidden = _side(replace(sides, recall=False), "control")
    events = [event for event in hidden.events if not isinstance(event, Placement)]
    found = {"events": [*events, Note(ONE_DEVICE)], "seconds": subject.seconds + hidden.seconds}
    own = hidden.model_copy(update={**found, "runtime": subject.runtime})
    return Traces(subject=own, control=hidden if hidden.failure or mismatches(own) else None)


def _failure_of_our_set_up(trace: Trace) -> Failure | None:
    """One on logical CPUs, and not on real devices or the workload's own strategy."""
    replicas = trace.one(Replicas)
    if trace.failure and not excuse(trace.failure) and not (replicas and replicas.own):
        return trace.failure
    return None


def _side(sides: Sides, side: Side) -> Trace:
    request = SHORTENED if sides.shortened else REQUESTS[sides.settings.profile]
    request = replace(request, cpus=2) if sides.is_brief_builtin else request
    many = sides.run(side, request)
    replicas, failure = many.trace.one(Replicas), _failure_of_our_set_up(many.trace)
    if replicas is None and not failure:
        return many.trace
    request = replace(request, instead_of=replicas.count if replicas else request.cpus)
    one = sides.run(side, replace(request, apart=False))
    if one.trace.one(Skipped):  # As it was built, the model has several replicas of its own.
        one = sides.run(side, request)
    if one.trace.failure or one.trace.one(Skipped):
        return one.trace
    if failure:
        gap = Gap("split-cpu-fails", {"error": gist(failure.message)})
        seconds = one.trace.seconds + many.trace.seconds
        return one.trace.plus([gap, Untested()]).model_copy(update={"seconds": seconds})
    events: list[Event] = [*one.trace.of(Score)]
    for found in compare(read(many.folder / FILE), read(one.folder / FILE), Noise()):
        scalars = [float(v.elements[0]) for v in (found.ours, found.theirs) if not v.shape]
        events.append(Mismatch(found.ours.name, found.distance.error, *scalars))
    return many.trace.plus(events)
