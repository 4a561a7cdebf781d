import contextlib
import json
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.conftest import DENSE, STOCK, toy
from tests.runner.machines import (
    LOOPBACK,
    MAC,
    VERDICTS,
    Cluster,
    alive,
    free_port,
    installed_copy,
    judged,
    known_faults,
    records,
    until,
)

WAITS = """
    import os, pathlib, time

    def make_step():
        pathlib.Path({folder!r}, str(os.getpid())).touch()
        while not pathlib.Path({folder!r}, "go").exists():
            time.sleep(0.1)
        return lambda: 1.0
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The client, too, runs the cluster's copy of pinprobe."""
    folder = tmp_path / "cluster"
    env = installed_copy(folder / "site")
    monkeypatch.setenv("PYTHONPATH", env["PYTHONPATH"])
    with contextlib.closing(Cluster(folder, env)) as started:
        yield started


@contextlib.contextmanager
def client(project, cluster, *arguments):
    command = project.command("run", "--scheduler", cluster.address, "--json", *arguments)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project.folder, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, code=0):
    out, err = process.communicate()
    assert process.returncode == code, err
    assert "Traceback" not in err
    return {row["id"]: row for row in json.loads(out)["pairs"]} if out else {}, err


def probes(worker):
    found = []
    for process in psutil.Process(worker.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [process] if any(w.endswith("boot.py") for w in process.cmdline()) else []
    return found


def waiting_workload(project, folder):
    """A pair whose probe stays busy until told. Gives a function that awaits the next probe."""
    folder.mkdir()
    project.write("waits.py", WAITS.format(folder=str(folder)))
    project.matrix({"id": "stock", **STOCK}, workloads=["waits.py"], checks=["numerics"])

    def next_probe():
        mark = until(lambda: next(folder.glob("[0-9]*"), None))
        mark.unlink()
        return psutil.Process(int(mark.name))

    return next_probe


def test_a_worker_probes_carried_files_and_the_client_stores_current_results(project, cluster):
    """The plugin comes from find_links, and the workload imports a neighbour and reads data."""
    project.write("parts/__init__.py", "")
    project.write("data/table.csv", "1,2")
    project.write("parts/dense.py", DENSE.read_text())
    project.write(
        "mine.py",
        f"""
        from parts.dense import build_model, make_data
        import parts
        assert open("data/table.csv").read() == "1,2"
        assert not parts.__file__.startswith({str(project.folder)!r})
        """,
    )
    pair = toy("wrong-forward")
    (project.folder / "dist").mkdir()
    shutil.copy(pair["plugin"], project.folder / "dist")
    pair["plugin"] = "toy-plugin==1.0"
    project.matrix(pair, MAC, find_links=["dist"], workloads=["mine.py"], checks=["numerics"])
    cluster.add_worker()
    rows = project.rows("run", "--scheduler", cluster.address)
    assert rows["wrong-forward"]["verdict"] == "diverges"
    assert rows["wrong-forward"]["findings"][0]["blames"] == "plugin"
    assert rows["mac"]["verdict"] == "not-run"
    assert rows["mac"]["reason"].startswith("This pair is for macos-arm64, and no worker")
    [folder] = project.folder.glob("reports/runs/*/wrong-forward")
    logs = {"numerics-subject.log", "numerics-control.log"}
    assert {path.name for path in folder.iterdir()} == {"record.json", "lock.txt", *logs}


@pytest.mark.parametrize("address", ["", "head", "tcp://me:hunter22@head:8786", "head:99999"])
def test_a_bad_address_is_refused(project, address):
    done = project.matrix(MAC).pinprobe("run", "--scheduler", address, code=2)
    assert "tls://HOST:8786" in done.stderr
    assert "hunter22" not in done.stderr
    assert not (project.folder / "reports").exists()


def test_without_dask_the_message_has_the_command_that_adds_it(project):
    hide = project.write("site/sitecustomize.py", "import sys; sys.modules['distributed'] = None")
    arguments = ("run", "--scheduler", f"{LOOPBACK}:{free_port()}")
    done = project.matrix(MAC).pinprobe(*arguments, code=2, env={"PYTHONPATH": str(hide.parent)})
    assert f"pip install --python {shlex.quote(sys.executable)} 'distributed" in done.stderr
    assert not (project.folder / "reports").exists()


@pytest.mark.slow
def test_two_workers_give_the_verdicts_of_one_run_also_when_one_is_killed(project, cluster):
    whole = known_faults(project).rows("run", "--out", "whole")
    assert {name: row["verdict"] for name, row in whole.items()} == VERDICTS
    victim, _ = cluster.add_worker(), cluster.add_worker()
    assert judged(project.rows("run", "--scheduler", cluster.address, "--strict")) == judged(whole)

    with client(project, cluster, "--out", "killed", "--strict") as running:
        orphans = until(lambda: probes(victim))
        victim.kill()
        until(lambda: not any(map(alive, orphans)), 30)
        rows, said = finish(running)
    assert "lost its worker" in said
    assert judged(rows) == judged(whole)


@pytest.mark.slow
def test_however_the_client_ends_no_probe_lives_on(project, cluster, tmp_path):
    next_probe = waiting_workload(project, tmp_path / "marks")
    worker = cluster.add_worker()
    for number, code in [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]:
        with client(project, cluster) as running:
            probe = next_probe()
            scratch = Path(probe.cwd()).parent
            running.send_signal(number)
            finish(running, code)
        until(lambda probe=probe: not alive(probe) and not probes(worker), 30)
        until(lambda scratch=scratch: not scratch.exists(), 30)
        assert records(project.folder / "reports")["stock"]["results"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lost", "words"), [("scheduler", "stopped answering"), ("worker", "have gone")]
)
def test_losing_the_cluster_ends_the_run_as_incomplete(project, cluster, tmp_path, lost, words):
    next_probe = waiting_workload(project, tmp_path / "marks")
    parts = {"worker": cluster.add_worker(), "scheduler": cluster.scheduler}
    with client(project, cluster) as running:
        probe = next_probe()
        parts[lost].kill()
        rows, said = finish(running, 3)
    until(lambda: not alive(probe), 30)
    assert rows["stock"]["verdict"] == "inconclusive"
    assert words in said


@pytest.mark.slow
def test_numerics_comes_first_and_another_machines_rows_resume_but_are_not_recommended(
    project, cluster
):
    project.write("step.py", "def make_step():\n    return lambda: 1.0\n")
    pair = {"id": "stock", **STOCK}
    # This one names no platform, so only a worker's resolve shows that it is a Mac's.
    metal = {"id": "metal", "tensorflow": "2.12", "plugin": "0.8.0", "python": "3.11"}
    checks = ["numerics", "convergence"]
    project.matrix(pair, metal, baseline="stock", workloads=["step.py"], checks=checks)
    cluster.add_worker(CUDA_VISIBLE_DEVICES="7")  # Other devices make it another machine.
    done = project.pinprobe("run", "--scheduler", cluster.address, "--json")
    assert done.stderr.index("After numerics") < done.stderr.index("stock: convergence")
    report = json.loads(done.stdout)
    assert [row["verdict"] for row in report["pairs"]] == ["ok", "not-run"]
    assert "no worker" in report["pairs"][1]["reason"]
    assert report["recommended"] is None

    assert (
        project.rows("run", "--scheduler", cluster.address, "--resume")["stock"]["verdict"] == "ok"
    )
    assert records(project.folder / "reports")["stock"]["planned"] == []


@pytest.mark.slow
def test_a_cluster_without_usable_workers_says_why(project, cluster, tmp_path):
    def reason():
        row = project.rows("run", "--scheduler", cluster.address, code=3)["stock"]
        assert row["verdict"] == "not-run"
        return row["reason"]

    project.matrix({"id": "stock", **STOCK})
    assert "has no workers" in reason()
    other = installed_copy(tmp_path / "other")
    (tmp_path / "other/pinprobe/newer.py").touch()
    worker = cluster.add_worker(**other)
    assert "Its pinprobe isn't the same" in reason()
    worker.kill()
    hide = project.write("site/sitecustomize.py", "import sys; sys.modules['pinprobe'] = None")
    cluster.add_worker(PYTHONPATH=str(hide.parent))
    assert "Install the same pinprobe" in reason()


@pytest.mark.slow
def test_an_unreachable_scheduler_is_incomplete_and_missing_certificates_are_bad_input(project):
    place, quick = f"{LOOPBACK}:{free_port()}", {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    done = project.matrix(MAC).pinprobe("run", "--scheduler", f"tls://{place}", code=2)
    assert "needs certificates" in done.stderr
    row = project.rows("run", "--scheduler", f"tcp://{place}", code=3, env=quick)["mac"]
    assert row["verdict"] == "not-run"
    assert "can't be reached" in row["reason"]
    assert "can't be reached" in (project.folder / "reports/report.json").read_text()
