"""For `compare`: try the likeliest cures on each candidate that fails, and keep one that works."""

from contextlib import suppress
from dataclasses import replace

from pinprobe.diagnosis.cures.search import CureSearch
from pinprobe.diagnosis.diagnose import folder_of, subject_of
from pinprobe.diagnosis.findings import Findings
from pinprobe.diagnosis.localise import Located
from pinprobe.environments.uv import NoEnvironment
from pinprobe.model.diagnosis import Diagnosis
from pinprobe.model.report import Report
from pinprobe.pipeline import run as pipeline
from pinprobe.pipeline.plan import Options, Plan
from pinprobe.report.render.progress import Progress
from pinprobe.runner.session import Session
from pinprobe.store import ownership
from pinprobe.support.errors import Incomplete
from pinprobe.support.privacy import hide_in_json


def offer(report: Report, plan: Plan, session: Session, progress: Progress) -> Report:
    """The report again, with the cures as its rows' diagnoses."""
    failed = [r for r in report.pairs if r.upgrade and r.upgrade.answer == "unsafe" and r.lock]
    for row in failed:
        finding = row.upgrade.finding if row.upgrade else None
        assert finding
        pair = plan.matrix.pair(row.id)
        findings = Findings(replace(plan, pairs=[pair]), Options())
        with suppress(NoEnvironment, Incomplete):
            search = CureSearch(subject_of(session, findings, row, finding, progress), Located())
            proved = search.few()
            diagnosis = Diagnosis(
                pair=row.id,
                **finding.model_dump(include={"kind", "check", "workload", "summary"}),
                cures=[proved.cure] if proved else [],
                tried=search.tried,
            )
            text = hide_in_json(diagnosis.model_dump_json())
            ownership.write(folder_of(plan, pair) / "diagnosis.json", text)
    return pipeline.publish(plan.matrix, plan.out) if failed else report
