"""Timing error between identical pairs: `speed` against asv, turn and turn about.

Both time the same step on the same TensorFlow, and each run is a whole command.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.timing import RUNS, WORKLOAD
from tests.conftest import STOCK, Project

SUITE = """
    from .step import make_step

    class Step:
        def setup(self):
            self.step = make_step()
            self.step()

        def time_step(self):
            self.step()
"""
CONFIG = {
    "version": 1,
    "project": "step",
    "repo": ".",
    "branches": ["HEAD"],
    "environment_type": "virtualenv",
    "pythons": [STOCK["python"]],
    "matrix": {
        "req": dict([STOCK["tensorflow"].split("==")]),
        "env_nobuild": {"SIDE": ["a", "b"], "CALLS": ["25"]},
    },
    **{f"{stage}_command": [] for stage in ("build", "install", "uninstall")},
}


def with_pinprobe(project: Project) -> Callable[[], float]:
    pairs = ({"id": side, **STOCK, "env": {"CALLS": 25, "SIDE": side}} for side in "ab")
    project.matrix(*pairs, baseline="a", workloads=["benchmarks/step.py"], checks=["speed"])
    return lambda: project.rows("run", "--pair=b")["b"]["speed"][0]["ratio"]


def with_asv(project: Project) -> Callable[[], float]:
    base = project.python("a").resolve().parent
    variables = os.environ | {"PATH": os.pathsep.join([str(base), os.environ["PATH"]])}

    def call(*command: str, code: int = 0) -> None:
        done = subprocess.run(command, cwd=project.folder, env=variables, capture_output=True)
        assert done.returncode == code, (done.stdout + done.stderr).decode()

    def ratio() -> float:
        call(sys.executable, "-m", "asv", "run", "--interleave-rounds", "HEAD^!")
        files = sorted(project.folder.glob("results/*/*SIDE*.json"))
        a, b = (json.loads(f.read_text())["results"]["suite.Step.time_step"][0][0] for f in files)
        return b / a

    project.write("asv.conf.json", json.dumps(CONFIG))
    project.write("benchmarks/__init__.py", "")
    project.write("benchmarks/suite.py", SUITE)
    call("git", "init")
    call("git", "-c", "user.name=bench", "-c", "user.email=", "commit", "--allow-empty", "-mstart")
    call(sys.executable, "-m", "asv", "setup", code=1)  # In 0.6.6, success too exits with 1.
    variables["HOME"] = str(project.folder)  # asv keeps a description of the machine there.
    call(sys.executable, "-m", "asv", "machine", "--yes")
    return ratio


def main(project: Project) -> None:
    project.write("benchmarks/step.py", WORKLOAD)
    tools = {"pinprobe": with_pinprobe(project), "asv": with_asv(project)}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
    for _ in range(1 + RUNS):  # The first warms both up, and is left out.
        for name, ratio in tools.items():
            began = time.perf_counter()
            runs[name].append((ratio(), time.perf_counter() - began))
    errors, seconds = {}, {}
    for name, (_, *timed) in runs.items():
        ratios = [ratio for ratio, _ in timed]
        errors[name] = fmean((ratio - 1) ** 2 for ratio in ratios) ** 0.5
        seconds[name] = fmean(spent for _, spent in timed)
        print(
            f"{name}: RMS error {errors[name]:.2%} in {RUNS} runs, ratios from {min(ratios):.3f} "
            f"to {max(ratios):.3f}, {seconds[name]:.1f} s a run"
        )
    print(
        f"pinprobe's error is {errors['asv'] / errors['pinprobe']:.1f} times smaller (target: 5), "
        f"in {seconds['pinprobe'] / seconds['asv']:.0%} of asv's time (target: 100%)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Project(Path(folder)))
