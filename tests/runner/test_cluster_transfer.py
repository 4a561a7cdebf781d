"""What goes to a worker and what comes back, without a cluster in between."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pinprobe.config import workloads
from pinprobe.environments.identity import pair_digest
from pinprobe.model.record import Record, Result, Trace
from pinprobe.pipeline.plan import Options, make_plan
from pinprobe.runner.cluster import answers, files
from pinprobe.runner.cluster.connection import Unfit
from pinprobe.runner.cluster.messages import Answer, Work
from pinprobe.runner.job import Listener
from pinprobe.support import system
from tests.conftest import STOCK, toy

SLOTS = [("numerics", "mine.py")]


@pytest.fixture
def work(project):
    wheel = toy("healthy")["plugin"]
    for folder in ("dist", "empty"):
        (project.folder / folder).mkdir()
    shutil.copy(wheel, project.folder / "dist")
    project.write("parts/__init__.py", "")
    project.write("parts/step.py", "def make_step(): ...")
    project.write("mine.py", "from parts.step import make_step")
    project.matrix(
        toy("healthy", baseline="linked"),
        {"id": "linked", **STOCK, "plugin": "toy-plugin==1.0", "baseline": "linked"},
        toy("idle"),
        find_links=["empty", "dist"],
        workloads=["mine.py", "cnn"],
    )
    plan = make_plan(Options(project.folder / "matrix.toml", pairs=["healthy"]))
    pairs = (plan.pairs, plan.matrix.pairs)
    return Work("run", plan.out, *pairs, plan.settings, dict, 1, Listener(), print, print)


def test_carried_files_give_the_same_digests_without_the_originals(
    work, project, tmp_path, monkeypatch
):
    monkeypatch.setattr(files, "CHUNK", 1000)
    packed, root = files.pack(work), tmp_path / "worker"
    pins = {pair.id: pair_digest(pair, work.settings.find_links) for pair in work.matrix[:2]}
    for name, chunk in packed.chunks():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("ab") as file:
            file.write(chunk)
    shutil.rmtree(project.folder)

    brief = files.unpack(packed.brief, root)
    assert {pair.id: pair_digest(pair, brief.settings.find_links) for pair in brief.pairs} == pins
    assert Path(brief.pairs[0].plugin.text).is_relative_to(root)
    mine = brief.settings.workloads[0]
    assert workloads.find(mine.path, root, root).code == mine.code


def answer(work, result=None, **changes):
    mine, now = work.settings.workloads[0], datetime.now(UTC)
    asked = {"check": "numerics", "workload": mine.name, "source": mine.source, "code": mine.code}
    record = Record(
        run=work.run,
        date=now,
        pair="healthy",
        pins=pair_digest(work.pairs[0], work.settings.find_links),
        machine=system.this_machine(),
        planned=SLOTS,
        results=[Result(subject=Trace(), date=now, **asked | (result or {}))],
    )
    return Answer(
        record=record.model_copy(update=changes), logs={"subject": "hi"}
    ).model_dump_json()


def test_only_the_record_that_was_asked_for_is_accepted(work):
    assert answers.read(answer(work), work, work.pairs[0], SLOTS).logs == {"subject": "hi"}
    for text in [
        answer(work, pair="../elsewhere"),
        answer(work, run="../elsewhere"),
        answer(work, pins="other"),
        answer(work, {"source": "../elsewhere.py"}),
        answer(work, {"check": "speed"}),
        answer(work).replace('"subject":"hi"', '"../elsewhere":"hi"'),
        answer(work)[:-20],
    ]:
        with pytest.raises(Unfit, match="healthy"):
            answers.read(text, work, work.pairs[0], SLOTS)
