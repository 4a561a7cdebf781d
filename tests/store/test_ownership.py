"""pinprobe replaces only the files that it wrote."""

import hashlib
import shutil
from pathlib import Path

import pytest

from pinprobe.cli import main
from pinprobe.config.matrix import load
from pinprobe.report.collector import diagnosis_folder, present_of
from pinprobe.runner import cleaning
from pinprobe.store import ownership, records
from tests.conftest import STOCK

EARLIER = Path(__file__).with_name("earlier")
"""The output of the first two releases, with the middle of each long file left out."""
STORED = Path(__file__).parents[1] / "stored/format-1"
THEIRS = {
    "report.md": "# What to install\n\nOur own notes.\n",
    "report.html": "<!doctype html><title>Quarterly figures</title>",
    "report.json": '{"pairs": [], "accuracy": 0.9}',
    "junit.xml": '<?xml version="1.0"?><testsuites name="pytest tests"/>',
    "recommended-requirements.txt": "numpy==1.26.4\n",
    "runs": "A list of our runs.",
}


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


@pytest.fixture
def reports(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    shutil.copy(STORED / "matrix.toml", project.folder)
    return project.folder / "reports"


@pytest.mark.parametrize("name", THEIRS)
def test_the_default_folder_gives_way_and_a_named_one_is_refused(project, reports, name, capsys):
    project.write(f"reports/{name}", THEIRS[name])
    before = digests(project.folder)
    for command in ("report", "run", "diagnose 2.15.1-cpu", "bisect 2.15.1-cpu 2.15.1-itex"):
        assert main([*command.split(), "--out=reports"]) == 2
        assert f"{name} is your own" in capsys.readouterr().err
    assert digests(project.folder) == before
    assert main(["report"]) == 0
    assert "reports/pinprobe/report.html" in capsys.readouterr().err
    assert digests(project.folder).items() >= before.items()
    assert {path.name for path in reports.iterdir()} == {name, "pinprobe"}
    (reports / name).unlink()
    assert ownership.default_folder(project.folder) == reports / "pinprobe"


def test_compare_leaves_a_projects_own_reports_alone(project):
    project.write("requirements.txt", "tensorflow-cpu==2.15.1\nsix==1.16.0\n")
    project.write("train.py", "print(1.5)")
    for name, text in (THEIRS | {"matrix.toml": "# Ours", ".lock": "held"}).items():
        project.write(f"reports/{name}", text)
    before = digests(project.folder)
    project.pinprobe("compare", "--to=six==1.17.0", "--check=script", "train.py")
    after = digests(project.folder)
    assert after.items() >= before.items()
    assert all(
        path.is_relative_to(project.folder / "reports/pinprobe") for path in {*after} - {*before}
    )
    assert project.rows("report", "--matrix=reports/pinprobe/matrix.toml")["current"]["packages"]


@pytest.mark.parametrize("name", ["report.md", "report.html", "junit.xml"])
def test_an_edited_report_is_the_users_and_new_line_endings_are_no_edit(reports, name):
    assert main(["report"]) == 0
    path = reports / name
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert main(["report", "--out=reports"]) == 0
    path.write_text(path.read_text() + "My note.")
    assert main(["report", "--out=reports"]) == 2
    assert path.read_text().endswith("My note.")


def test_a_link_is_never_replaced(project, reports):
    assert main(["report"]) == 0
    (reports / "report.md").rename("kept.md")
    (reports / "report.md").symlink_to("../kept.md")
    assert main(["report", "--out=reports"]) == 2


@pytest.mark.parametrize("release", ["8468706", "1985a30"])
def test_an_earlier_releases_folder_is_ours(reports, release):
    shutil.copytree(EARLIER / release, reports)
    shutil.copytree(STORED / "runs", reports / "runs")
    assert ownership.clashes(reports, [path.name for path in (EARLIER / release).iterdir()]) == []
    assert main(["report"]) == 0
    assert "2.15.1-itex" in (reports / "report.md").read_text()
    assert not (reports / "pinprobe").exists()


def test_an_edited_bug_report_stops_diagnose(project, reports, capsys):
    pins = present_of(load(project.matrix(STOCK).folder / "matrix.toml")).pins["2.15.1-cpu"]
    path = diagnosis_folder(reports, "2.15.1-cpu", pins) / "bug-report.md"
    ownership.write(path, "# Relu\n\n## What happens\n\n## System\n")
    path.write_text(path.read_text().replace("Relu", "Relu, as I would put it"))
    before = digests(project.folder)
    assert main(["diagnose", "2.15.1-cpu"]) == 2
    assert "bug-report.md is your own" in capsys.readouterr().err
    assert digests(project.folder) == before


def test_removing_a_run_leaves_what_someone_put_in_it(project, reports):
    shutil.copytree(STORED / "runs", reports / "runs")
    (run,) = cleaning.all_runs(reports)
    project.write(run / "2.15.1-itex/speed-subject.log", "")
    notes = project.write(run / "2.15.1-itex/notes.log", "Mine.")
    records.remove_run(run)
    assert list(digests(reports)) == [notes]
