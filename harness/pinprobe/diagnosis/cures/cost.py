"""What a cure costs: the pair's time per step with it, over that without."""

import time
from collections.abc import Sequence

from pinprobe.checks.sides import Targets
from pinprobe.checks.speed import plan as speed
from pinprobe.diagnosis.cures.search import Proved
from pinprobe.diagnosis.subject import Subject
from pinprobe.diagnosis.trial import AGAINST

SECONDS = {"quick": 60.0, "full": float("inf")}
"""No further cure is timed after this long."""
UNTIMED = ("wont-load", "crashes", "hangs")
"""Without its cure, the pair doesn't last long enough to be timed."""


def measure(subject: Subject, proved: Sequence[Proved]) -> None:
    session, finding = subject.session, subject.finding
    workload = subject.question.workload or session.settings.workloads[0]
    entry = "step" if workload.form == "step" else "fit"
    if finding.kind in AGAINST and finding.phase:
        entry = finding.phase
    spent = 0.0
    for each in proved if finding.kind not in UNTIMED else []:
        if spent > SECONDS[session.settings.profile]:
            break
        subject.say(f"timing {entry} on {workload.name}: {each.cure.summary}")
        targets, started = Targets(each.target, subject.target), time.monotonic()
        timed = speed.race(session.sides(targets, workload, subject.runner.logs / "cost"), entry)
        spent += time.monotonic() - started
        each.cure.cost = round(timed.ratio, 3) if timed else None
