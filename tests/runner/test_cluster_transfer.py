"""What goes to a worker and what comes back, without a cluster in between."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pinprobe.config import workloads
from pinprobe.environments.identity import pair_digest
from pinprobe.model.listener import Listener
from pinprobe.model.record import Record, Result, Trace
from pinprobe.runner.cluster import answers, data, files
from pinprobe.runner.cluster.connection import Unfit
from pinprobe.runner.cluster.messages import StepResult, Work
from pinprobe.runner.plan import Options, make_plan
from pinprobe.support import system
from pinprobe.support.errors import BadInput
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

    setup = files.unpack(packed.setup, root)
    assert {pair.id: pair_digest(pair, setup.settings.find_links) for pair in setup.pairs} == pins
    assert Path(setup.pairs[0].plugin.text).is_relative_to(root)
    mine = setup.settings.workloads[0]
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
    return StepResult(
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


def test_the_data_that_a_script_names_is_carried_and_nothing_else(project, monkeypatch):
    named = ["data/a.csv", "src/parts/part-1.npy", "src/photos/cats/1.png", "src/settings.yaml"]
    named += ["src/from-settings.txt", "src/argument.txt", "src/train.py"]
    for name in [*named, "src/.env", "src/other/big.bin", "src/parts/unused.txt"]:
        project.write(name, "labels: from-settings.txt")
    project.write(
        "src/train.py",
        'load("../data/a.csv", f"parts/part-{n}.npy", "photos", "settings.yaml", ".")',
    )
    project.matrix(STOCK, workloads=[{"path": "src/train.py", "args": ["--list=argument.txt"]}])
    plan = make_plan(Options(project.folder / "matrix.toml"))
    work = Work("run", plan.out, plan.pairs, plan.pairs, plan.settings, dict, 1, None, print, print)
    packed = files.pack(work)
    assert sorted(packed.files) == sorted(f"0/{name}" for name in named)
    assert packed.setup.settings.workloads[0].folder == "0/src"
    monkeypatch.setattr(data, "MOST_BYTES", 10)
    with pytest.raises(BadInput, match=r"train.py names settings.yaml"):
        files.pack(work)
