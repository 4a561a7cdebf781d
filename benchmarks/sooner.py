"""How much sooner than training does a verdict come, and how much of that is outside the probes?

The yardstick is 20 epochs of `cnn` on 50,000 images, half before the cases and half after.
EPOCHS=4 trains for four, and counts the other 16 at the time of the quickest.
CASES=1 leaves out the long cases.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from pinprobe.config.workloads import BUILTIN_FOLDER
from pinprobe.runner.workers.machine import processor
from tests.conftest import DENSE, INTEL, STOCK, Project, toy

STOPWATCH = Path(__file__).with_name("stopwatch.py")
CASES = [
    ("numerics on cnn, test plugin", 40, "--pair=healthy --check=numerics --workload=cnn"),
    ("every quick check, Intel's plugin", 10, "--pair=intel"),
][: int(os.environ.get("CASES", 2))]
EPOCHS = int(os.environ.get("EPOCHS", 20))
TRAIN = """
import json, runpy, sys, time
cnn = runpy.run_path(sys.argv[1])
model, (x, y), seconds = cnn["build_model"](), cnn["generate"](50_000), []
for _ in range(int(sys.argv[2])):
    began = time.perf_counter()
    model.fit(x, y, batch_size=128, verbose=0)
    seconds.append(time.perf_counter() - began)
print(json.dumps(seconds))
"""


def train(project: Project, epochs: int) -> list[float]:
    command = [project.python("stock"), "-Bc", TRAIN, BUILTIN_FOLDER / "cnn.py", str(epochs)]
    with processor(threading.Event(), alone=True):
        return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def timed(project: Project, options: str) -> tuple[float, float]:
    """The whole command's seconds, and those in which some probe was at work."""
    with tempfile.TemporaryDirectory() as out:
        file = Path(out) / "spans.json"
        command = [sys.executable, STOPWATCH, file, "run", f"--out={out}", *options.split()]
        began = time.time()
        subprocess.run(command, cwd=project.folder, check=True, capture_output=True)
        whole = time.time() - began
        spans = json.loads(file.read_text())
        for row in json.loads((Path(out) / "report.json").read_text())["pairs"]:
            assert all(cell["verdict"] != "inconclusive" for cell in row["cells"]), row["reason"]
    inside, reached = 0.0, began
    for start, end, task in spans:
        print(f"    {start - began:6.1f} to {end - began:6.1f} s  {task}", flush=True)
        inside += max(0, end - max(start, reached))
        reached = max(reached, end)
    return whole, inside


def main(project: Project) -> None:
    project.matrix({"id": "stock", **STOCK}, toy("healthy"), INTEL)
    project.pinprobe("run", "--check=numerics", "--check=links", f"--workload={DENSE}")  # to warm
    epochs = train(project, EPOCHS // 2)
    results = [(name, target, *timed(project, options)) for name, target, options in CASES]
    epochs += train(project, EPOCHS - len(epochs))
    yardstick = sum(epochs) + (20 - EPOCHS) * min(epochs)
    print(f"20 epochs: {yardstick:.0f} s, of which {EPOCHS} were run")
    for name, target, whole, inside in results:
        print(
            f"{name}: {whole:.1f} s, {yardstick / whole:.1f} times sooner (target: {target}); "
            f"{whole / inside - 1:.1%} more than the time inside its probes (target: 5%)"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Project(Path(folder)))
