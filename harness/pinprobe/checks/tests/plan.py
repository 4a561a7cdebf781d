"""Run the project's tests on every side."""

from pinprobe.checks.sides import Sides, traces
from pinprobe.checks.tests.judge import outcomes
from pinprobe.model.record import Traces
from pinprobe.worker.protocol import Gap
from pinprobe.worker.tasks.tests import RunTests, Tested


def measure(sides: Sides) -> Traces:
    """A test counts as failed only if it fails twice, since many draw random numbers."""
    found = traces(sides.run_everywhere(RunTests()))
    failed = {name for name, test in outcomes(found.subject).items() if test.outcome == "failed"}
    theirs = [outcomes(trace) for trace in found.witnesses().values()]
    if not any(name not in w or w[name].outcome != "failed" for w in theirs for name in failed):
        return found
    again = outcomes(sides.anew("subject").run("subject", RunTests()).trace)
    if flaky := sorted(
        name for name in failed if name in again and again[name].outcome == "passed"
    ):
        kept = [e for e in found.subject.events if not (isinstance(e, Tested) and e.name in flaky)]
        gap = Gap("tests-vary", {"names": flaky})
        events = [*kept, *(again[name] for name in flaky), gap]
        found.subject = found.subject.model_copy(update={"events": events})
    return found
