import json
import shutil

import pytest

from pinprobe.report.changes import compare
from pinprobe.report.snapshots import Snapshot, read
from tests.report.real_run import BAD, GOOD


def test_it_worked_last_week(ran):
    """Last week, the faulty pair's id was that of the stock record, on another OS build."""
    (run,) = (ran.folder / "reports/runs").iterdir()
    record = json.loads((run / GOOD / "record.json").read_text())
    record["pair"], record["machine"]["os"] = BAD, "An older build"
    ran.write("copied elsewhere/pair/record.json", json.dumps(record))
    shutil.move(ran.folder / "matrix.toml", ran.folder / "gone.toml")

    changed = {pair["id"]: pair for pair in ran.json("diff", "copied elsewhere", run)["changed"]}
    assert (changed[GOOD]["before"], changed[GOOD]["after"]) == (None, "ok")
    assert (changed[BAD]["before"], changed[BAD]["after"]) == ("ok", "diverges")
    changes = {c["name"]: (c["topic"], c["before"], c["after"]) for c in changed[BAD]["changes"]}
    assert changes["toy-plugin"] == ("package", None, "1.0.0")
    assert changes["OS build"][1] == "An older build"
    assert {"check", "finding", "matrix"} <= {topic for topic, _, _ in changes.values()}
    shown = ran.pinprobe("diff", "copied elsewhere", "reports").stdout
    assert f"{BAD}: ok -> diverges" in shown
    assert f"Only in the second: {GOOD}." in shown


def test_a_run_and_its_report_are_alike(ran):
    (run,) = (ran.folder / "reports/runs").iterdir()
    changes = compare(read(run), read(ran.folder / "reports"))
    assert (changes.changed, changes.unchanged) == ([], [GOOD, BAD])


def test_times_and_figures_are_no_change(report):
    later = report.model_copy(deep=True)
    later.pairs[0].cells[0].seconds *= 100
    later.pairs[1].findings[0].summary = "The same fault, with other figures."
    assert compare(Snapshot(report.pairs), Snapshot(later.pairs)).changed == []


def test_rows_are_matched_by_machine_first(report):
    here, there = report.pairs[0], report.pairs[1].model_copy(deep=True)
    there.id, there.machine.id = GOOD, "another"
    assert compare(Snapshot([here, there]), Snapshot([there, here])).changed == []
    (moved,) = compare(Snapshot([here]), Snapshot([there])).changed
    assert ("machine", "another") in [(change.name, change.after) for change in moved.changes]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("other/file", "is not a folder"),
        ("old/notes.txt", "holds no report"),
        ("old/report.json", "report.json can't be read"),
        ("old/pair/record.json", "record.json can't be read"),
    ],
)
def test_bad_input(project, file, words):
    project.write(file, "{")
    assert words in project.pinprobe("diff", "old", "old", code=2).stderr
