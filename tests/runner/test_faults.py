"""Break a run on purpose, with real processes and files."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
import uuid

import psutil
import pytest

from pinprobe.store import records as store
from pinprobe.support.paths import cache_dir
from tests.conftest import STOCK

STEP = """
import os, subprocess, sys, time
def tell(name):  # It needs TELLING.
    subprocess.run(["sh", "-c", 'printf x >> "$0"', os.path.join(os.path.dirname(__file__), name)])
{}
def make_step():
    def step():
        {}
        return 1.0
    return step
"""
TELLING = "--allow-write=."
SECRET = "s3cret-value-42"


def step(project, name, body, start=""):
    return project.write(name, STEP.format(start, body)).name


def survivors(mark):
    """Processes whose environment has the mark, after five seconds at most."""
    deadline = time.monotonic() + 5
    while True:
        alive = [
            p
            for p in psutil.process_iter(["environ"])
            if (p.info["environ"] or {}).get("LC_MARK") == mark
        ]
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.1)


def heed_signals():
    """Tests that run under nohup, or in a shell's background, inherit these as ignored."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def started(project, *arguments, **env):
    mark = uuid.uuid4().hex  # LC_* is among the variables that reach uv and the probe.
    quiet = subprocess.DEVNULL
    options = {
        "cwd": project.folder,
        "env": os.environ | {"LC_MARK": mark, **env},
        "stdout": quiet,
        "stderr": quiet,
        "preexec_fn": heed_signals,
    }
    with subprocess.Popen(project.command(*arguments), **options) as run:
        try:
            yield run
        finally:
            run.kill()
    assert not survivors(mark)


def wait_for(path):
    deadline = time.monotonic() + 600
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_unruly_workloads_get_their_verdicts_and_leave_nothing_behind(project):
    unruly = (
        "sys.stdout.write('x' * 3_000_000); sys.stdin.read(); os.chdir('/'); "
        "subprocess.Popen(['sleep', '600']); "
        "subprocess.Popen(['sleep', '600'], start_new_session=True)"
    )
    names = [
        step(project, "unruly.py", unruly),
        step(project, "exits.py", "print(dict(os.environ)); os._exit(0)"),
        step(
            project, "runaway.py", "kept.append(b'x' * 100_000_000); time.sleep(0.3)", "kept = []"
        ),
    ]
    project.matrix(
        STOCK | {"env": {"API_TOKEN": SECRET}},
        workloads=names,
        checks=["numerics"],
        limits={"memory_gb": 1.2},
    )
    shell = {"AWS_SECRET_ACCESS_KEY": SECRET + "-shell", "PYTHONPATH": "/nowhere", "CUDA_MARK": "7"}
    with started(project, "run", **shell) as run:
        assert run.wait() == 0
    [row] = json.loads((project.folder / "reports/report.json").read_text())["pairs"]
    assert [cell["verdict"] for cell in row["cells"]] == ["measured", "crashes", "leaks"]
    assert row["env"]["CUDA_MARK"] == "7"
    [log] = project.folder.glob("reports/runs/*/*/numerics-subject.log")
    assert ("'CUDA_MARK': '7'" in log.read_text(), "/nowhere" in log.read_text()) == (True, False)
    assert log.stat().st_size < 2_000_000
    stored = [path for path in (project.folder / "reports").rglob("*") if path.is_file()]
    assert not [path for path in stored if SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGKILL,
        signal.SIGHUP,
        *(pytest.param(n, marks=pytest.mark.slow) for n in (signal.SIGINT, signal.SIGTERM)),
    ],
)
def test_a_stopped_run_keeps_its_results_and_resume_does_only_the_rest(project, number):
    # The second one holds the interpreter's lock, so no thread of its own could end it.
    stuck = "os.path.exists('go') or (tell('waiting'), sum(range(10**14)))"
    names = [
        step(project, "first.py", "pass", "tell('loads')"),
        step(project, "second.py", stuck),
    ]
    project.matrix(STOCK, workloads=names, checks=["numerics"])
    with started(project, "run", "--jobs=1", TELLING) as run:
        wait_for(project.folder / "waiting")
        run.send_signal(number)
        assert run.wait(5) == (-number if number == signal.SIGKILL else 128 + number)
    [row] = project.rows("report").values()
    assert [cell["verdict"] for cell in row["cells"]] == ["measured", "inconclusive"]
    project.write("go", "")
    [row] = project.rows("run", "--resume", TELLING).values()
    assert (row["verdict"], (project.folder / "loads").read_text()) == ("ok", "x")


def test_a_machine_that_sleeps_does_not_give_hangs(project):
    name = step(project, "w.py", "tell('working'); time.sleep(0.2)")
    project.matrix(STOCK, workloads=[name], checks=["numerics"], limits={"stall_seconds": 4})
    with started(project, "run", TELLING) as run:
        wait_for(project.folder / "working")
        family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for process in family:
            process.suspend()
        time.sleep(6)
        for process in family:  # The harness wakes first, and finds the probe still silent.
            process.resume()
            time.sleep(0.3)
        assert run.wait() == 0
    assert [row["verdict"] for row in project.rows("report").values()] == ["ok"]


def test_two_runs_at_once_with_no_network_both_land(project):
    names = [step(project, name, "pass") for name in ("a.py", "b.py")]
    project.matrix(STOCK, workloads=names, checks=["numerics"]).pinprobe(
        "run", "--workload=a.py", "--out=warm"
    )
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(project.folder / "empty")}
    with (
        started(project, "run", "--workload=a.py", **offline) as a,
        started(project, "run", "--workload=b.py", **offline) as b,
    ):
        assert (a.wait(), b.wait()) == (0, 0)
    [row] = json.loads((project.folder / "reports/report.json").read_text())["pairs"]
    assert (row["verdict"], {cell["workload"] for cell in row["cells"]}) == ("ok", set(names))


def test_what_is_unfinished_when_time_runs_out_is_inconclusive(project):
    name = step(project, "w.py", "time.sleep(9)")
    project.matrix(STOCK, workloads=[name], checks=["numerics"], limits={"pair_minutes": 0.02})
    [row] = project.rows("run", "--strict", code=1).values()
    assert (row["verdict"], "pair_minutes" in row["reason"]) == ("inconclusive", True)


@contextlib.contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]).returncode:
        pytest.skip("this user can't mount a small file system")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


@pytest.mark.slow
def test_a_full_or_read_only_disk_loses_nothing(project):
    project.matrix(STOCK, workloads=[step(project, "w.py", "pass")], checks=["numerics"])
    with small_disk(project.folder / "reports") as disk:
        project.pinprobe("run")
        with contextlib.suppress(OSError):
            (disk / "filler").write_bytes(bytes(9_000_000))
        assert "No space left" in project.pinprobe("run", code=3).stderr
        (disk / "filler").unlink()
        assert [row["verdict"] for row in project.rows("report").values()] == ["ok"]
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        assert "--out" in project.pinprobe("run", code=2).stderr


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_a_signal_at_any_moment_leaves_no_process_and_no_half_written_file(project, tmp_path):
    names = [step(project, name, "pass") for name in ("a.py", "b.py")]
    project.matrix(STOCK, workloads=names, checks=["numerics"])
    cache = {"PINPROBE_CACHE": str(tmp_path / "cache")}
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/bytecode").symlink_to(cache_dir() / "bytecode")
    began = time.monotonic()
    project.pinprobe("run", env=cache)
    whole, rng, landed = time.monotonic() - began, random.Random(0), 0
    while landed < 100:
        if landed % 2:
            shutil.rmtree(
                tmp_path / "cache" / rng.choice(["locks", "environments"]), ignore_errors=True
            )
        before = len(store.load([project.folder / "reports"]).records["2.15.1-cpu"])
        with started(project, "run", **cache) as run:
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(rng.uniform(0, whole))
            landed += run.poll() is None
            run.send_signal(rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
            run.wait(5)
        stored = store.load([project.folder / "reports"])
        assert not stored.corrupt
        assert len(stored.records["2.15.1-cpu"]) >= before
        assert (
            json.loads((project.folder / "reports/report.json").read_text())["pairs"][0]["verdict"]
            == "ok"
        )
    assert [row["verdict"] for row in project.rows("run", "--resume", env=cache).values()] == ["ok"]
