"""The files that show the present state in `--out`."""

from pathlib import Path

from pinprobe.environments.install import lock_lines
from pinprobe.model.report import Report
from pinprobe.report.recommend import REQUIREMENTS
from pinprobe.report.render import html, junit, markdown
from pinprobe.support.files import write_whole
from pinprobe.support.system import this_machine


def write(report: Report, out: Path) -> None:
    write_whole(out / "report.json", report.model_dump_json(indent=1))
    write_whole(out / "report.md", markdown.render(report))
    write_whole(out / "report.html", html.render(report))
    write_whole(out / "junit.xml", junit.render(report))
    here = (row for row in report.pairs if row.machine and row.machine.id == this_machine().id)
    best = next((row for row in here if row.id == report.recommended), None)
    if best:
        write_whole(out / REQUIREMENTS, "\n".join(lock_lines(best.requirements, best.lock)) + "\n")
    else:
        (out / REQUIREMENTS).unlink(missing_ok=True)
