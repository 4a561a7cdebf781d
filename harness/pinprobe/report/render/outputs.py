"""The files that show the present state in `--out`."""

from pathlib import Path

from pinprobe.environments.install import lock_lines
from pinprobe.model.report import Report
from pinprobe.report.document.outline import build
from pinprobe.report.render import html, junit, markdown
from pinprobe.store import ownership
from pinprobe.support.system import this_machine


def write(report: Report, out: Path) -> None:
    """Write every format. Raise BadInput, with none written, if one's name has been taken."""
    ownership.require_ours(out)
    here = (row for row in report.pairs if row.machine and row.machine.id == this_machine().id)
    # First, since an earlier release's file is recognised by the report.json beside it.
    if best := next((row for row in here if row.id == report.recommended), None):
        lines = lock_lines(best.requirements, best.lock)
        ownership.write(out / ownership.REQUIREMENTS, "\n".join(lines))
    else:
        ownership.remove(out / ownership.REQUIREMENTS)
    document = build(report)
    ownership.write(out / "report.json", report.model_dump_json(indent=1))
    ownership.write(out / "report.md", markdown.render(document))
    ownership.write(out / "report.html", html.render(document))
    ownership.write(out / "junit.xml", junit.render(document))
