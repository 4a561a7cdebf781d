"""Name the tests that pass on a witness and fail on the pair."""

from pinprobe.checks import failures
from pinprobe.checks.judgement import Judgement, blame, side_name
from pinprobe.model import codes
from pinprobe.model.record import Result, Side, Trace
from pinprobe.model.report import Finding
from pinprobe.worker.protocol import Gap
from pinprobe.worker.tasks.tests import Tested


def outcomes(trace: Trace) -> dict[str, Tested]:
    """Return how each test ended. A failure in its set-up or tear-down counts as its own."""
    ranked = sorted(
        trace.of(Tested), key=lambda test: (test.outcome == "failed", bool(test.places))
    )
    order = dict.fromkeys(test.name for test in trace.of(Tested))
    return {name: test for name, test in (order | {t.name: t for t in ranked}).items() if test}


def judge(result: Result) -> Judgement:
    ours, judgement = outcomes(result.subject), Judgement()
    passed = [name for name, test in ours.items() if test.outcome == "passed"]
    failed = [test for test in ours.values() if test.outcome == "failed"]
    found: dict[str, Finding] = {}
    for side, trace in result.witnesses().items():  # The control first: it says who is to blame.
        theirs = [name for name, test in outcomes(trace).items() if test.outcome == "passed"]
        for test in failed:
            # A file that can't be collected takes all its tests with it.
            if any(f"{name}::".startswith(f"{test.name}::") for name in theirs):
                found.setdefault(test.name, _finding(result, side, test))
        unrun = [name for name in theirs if name not in passed]
        if unrun and not (found or result.subject.failure):
            fields = {"names": unrun, "who": side_name(result, side)}
            judgement.gaps.append(Gap("tests-not-run", fields))
        if trace.failure or not theirs:
            judgement.gaps.append(Gap("no-test-passes", {"who": side_name(result, side)}))
        elif side != "subject":
            judgement.compared_with.add(side)
    judgement.findings = list(found.values())
    if others := [test.name for test in failed if test.name not in found]:
        judgement.gaps.append(Gap("tests-fail-anyway", {"names": others}))
    judgement.absolute = bool(passed) and not failed
    judgement.passed = f"{len(passed)} of its {len(ours)} tests passed."
    return judgement


def _finding(result: Result, side: Side, test: Tested) -> Finding:
    file, line = test.places[-1] if test.places else (None, None)
    return codes.finding(
        "test-fails",
        blames=blame(result, side != "control" if result.control else None),
        against=side,
        file=file,
        line=line,
        phase=test.name,
        who=side_name(result, side),
        error=failures.gist(test.error),
    )
