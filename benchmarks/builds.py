"""Build the default matrix's environments from an empty cache, against nox, virtualenv and pip.

pinprobe also locks the other platforms' pairs. pip compiles all bytecode as it installs, and
pinprobe only what a probe imports, so the time up to each environment's first import is given too.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pinprobe.environments.variables import worker_variables
from pinprobe.runner import scheduler
from pinprobe.runner.job import Job
from pinprobe.runner.plan import Options, make_plan
from pinprobe.runner.session import open_session
from pinprobe.store import records as store
from pinprobe.support.system import host_platform

MATRIX = Path(__file__).parent.with_name("matrix.toml")
NOXFILE = """
import nox
for number, (python, pins) in enumerate({!r}):
    nox.session(name=f"pair{{number}}", python=python)(lambda s, pins=pins: s.install(*pins))
"""
Wanted = list[tuple[str, list[str]]]
"""Each environment's interpreter and requirements."""


def with_pinprobe(folder: Path) -> tuple[list[Path], Wanted]:
    os.environ.update(PINPROBE_CACHE=str(folder / "pinprobe"), UV_CACHE_DIR=str(folder / "uv"))
    plan, run = make_plan(Options(MATRIX, folder / "reports")), store.new_run_id()
    with open_session(plan.pairs, plan.settings) as session:
        jobs = [Job(session, pair, plan.slots[pair.id], plan.out, run) for pair in plan.pairs]
        scheduler.resolve(jobs)
        scheduler.check(jobs, only=lambda check: False)  # It only builds them.
        locks = [lock for lock in map(session.lock, plan.pairs) if lock.platform == host_platform()]
        pythons = list(map(session.environments.python, locks))
    pins = (lock.requirements + lock.caps for lock in locks)
    return pythons, [(str(p.resolve()), asked) for p, asked in zip(pythons, pins, strict=True)]


def with_pip(folder: Path, wanted: Wanted) -> list[Path]:
    (folder / "noxfile.py").write_text(NOXFILE.format(wanted))
    empty = {name: str(folder / name) for name in ("PIP_CACHE_DIR", "VIRTUALENV_OVERRIDE_APP_DATA")}
    command = [sys.executable, "-m", "nox", "--force-venv-backend=virtualenv"]
    subprocess.run(command, cwd=folder, env=os.environ | empty, check=True, capture_output=True)
    return sorted(folder.glob(".nox/*/bin/python"))


def first_imports(pythons: list[Path], ours: bool) -> float:
    def load(python: Path) -> None:
        variables = worker_variables(python, {}, hide_plugin=False, ours=ours)
        command = [python, "-c", "import tensorflow as tf; tf.keras.Model"]
        subprocess.run(command, env=variables, check=True, capture_output=True)

    began = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(load, pythons))
    return time.perf_counter() - began


def main(folder: Path) -> None:
    began = time.perf_counter()
    pythons, wanted = with_pinprobe(folder)
    ours = time.perf_counter() - began
    ours_imported = ours + first_imports(pythons, ours=True)
    began = time.perf_counter()
    pythons = with_pip(folder, wanted)
    theirs = time.perf_counter() - began
    theirs_imported = theirs + first_imports(pythons, ours=False)
    print(
        f"{len(pythons)} environments: {ours:.0f} s against {theirs:.0f} s, "
        f"{theirs / ours:.1f} times faster (target: 4)\n"
        f"with each one's first import: {ours_imported:.0f} s against {theirs_imported:.0f} s, "
        f"{theirs_imported / ours_imported:.1f} times faster"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
