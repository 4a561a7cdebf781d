"""Score the verdicts: real regressions, the test plugin's faults, and healthy comparisons.

Name groups or cases to run only those: `nox -s scorecard -- healthy predict-leak`.
"""

import json
import re
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tests.conftest import DENSE, INTEL, STOCK, Project, toy
from tests.worker.backends import pairs as backends

REGRESSIONS = DENSE.parent.with_name("regressions")
TUTORIALS = REGRESSIONS.with_name("tutorials")
FAULTS = {
    "wrong-forward": ("numerics", "diverges"),
    "wrong-gradient": ("numerics", "diverges"),
    "graph-only": ("numerics", "diverges"),
    "hang": ("numerics", "hangs"),
    "crash": ("numerics", "crashes"),
    "idle": ("numerics", "plugin-idle"),
    "wont-load": ("numerics", "wont-load"),
    "leak": ("memory", "leaks"),
    "slow": ("speed", "slower-than-cpu"),
}
UPGRADES = {
    "embedding-adam": ("tensorflow-cpu==2.21.0 numpy>=2", "differs"),
    "fixed-by-upgrade": ("tensorflow-cpu==2.21.0 numpy>=2", "differs"),
    "gpu-setup": ("2.19.1", "safe"),
    "metrics-file": ("tensorflow-cpu==2.21.0 numpy>=2", "unsafe"),
    "many-prints": ("numpy==1.26.3", "unsafe"),
    "subprocess": ("numpy==1.26.3", "unsafe"),
}
"""Projects in tests/upgrades/, each with a candidate and the right answer of `compare`."""
PLANTED = {"random-pattern": "base", "what-it-leaves": "base"}
"""Matrices in tests/planted/, each with its one sound pair. The others diverge or crash."""
WORKLOADS = ("dropout", "batchnorm", "embedding", "two_heads", "loop")
UNAFFECTED = [("wrong-gradient", "saved_model.py"), ("wrong-forward", "transformer.py")]
"""One never trains. The other's only ReLU has three axes, and the plugin drops those with two."""


@dataclass(frozen=True)
class Score:
    case: str
    outcome: str
    why: str


def fault(case: str, row: dict[str, Any], kind: str) -> Score:
    why = row["findings"][0]["summary"] if row["findings"] else row["reason"] or ""
    if row["verdict"] in ("inconclusive", "not-run"):
        return Score(case, "inconclusive", why)
    return Score(case, "caught" if row["verdict"] == kind else "missed", f"{row['verdict']}: {why}")


def healthy(case: str, verdict: str, why: str) -> Score:
    outcomes = dict.fromkeys(("measured", "inconclusive", "not-run"), "inconclusive") | {
        "ok": "quiet"
    }
    return Score(case, outcomes.get(verdict, "false alarm"), "" if verdict == "ok" else why)


def regression(folder: Path, project: Project) -> Iterator[Score]:
    text = (folder / "matrix.toml").read_text()
    kind = tomllib.loads(text)["pair"][1]["expect"][0]
    shutil.copy(folder / "workload.py", project.folder)
    lines = (line for line in text.splitlines() if not line.startswith("expect"))
    project.write("matrix.toml", "\n".join(lines))
    rows = project.rows("run")
    score = fault(folder.name, rows["bad"], kind)
    if (lines := re.search(r"# Line: (\d+)(?: to (\d+))?", text)) and score.outcome == "caught":
        line = rows["bad"]["findings"][0]["line"]
        if line not in range(int(lines[1]), int(lines[2] or lines[1]) + 1):
            score = Score(folder.name, "missed", f"at line {line}: {score.why}")
    yield score
    yield healthy(f"{folder.name}, good", rows["good"]["verdict"], str(rows["good"]["findings"]))


def upgrade(name: str, project: Project) -> Iterator[Score]:
    shutil.copytree(REGRESSIONS.with_name("upgrades") / name, project.folder, dirs_exist_ok=True)
    pins, right = UPGRADES[name]
    options = ("compare", "--json", "--no-cures", "--check=script", f"--to={pins}", "train.py")
    found = json.loads(project.pinprobe(*options).stdout)["pairs"][1]["upgrade"]
    outcomes = ("quiet", "false alarm") if right == "safe" else ("caught", "missed")
    yield Score(name, outcomes[found["answer"] != right], found["summary"])


def planted(name: str, project: Project) -> Iterator[Score]:
    shutil.copytree(REGRESSIONS.with_name("planted") / name, project.folder, dirs_exist_ok=True)
    for pair, row in project.rows("run").items():
        if pair == PLANTED[name]:
            yield healthy(f"{name}, {pair}", row["verdict"], str(row["findings"]))
        else:
            yield fault(
                f"{name}, {pair}", row, "crashes" if row["verdict"] == "crashes" else "diverges"
            )


def plugin_faults(project: Project) -> Iterator[Score]:
    project.matrix(*map(toy, FAULTS), workloads=[DENSE], limits={"stall_seconds": 15})
    for check in dict.fromkeys(check for check, _ in FAULTS.values()):
        names = [name for name in FAULTS if FAULTS[name][0] == check]
        rows = project.rows("run", f"--check={check}", *(f"--pair={name}" for name in names))
        yield from (fault(f"test plugin, {name}", rows[name], FAULTS[name][1]) for name in names)


def healthy_pairs() -> list[dict[str, Any]]:
    """The first is the default baseline."""

    def keras(version: str, baseline: str) -> dict[str, Any]:
        pins = {
            "tensorflow": "tensorflow-cpu==2.16.2",
            "extra": [f"keras=={version}", "numpy==1.26.4"],
        }
        return {"id": f"keras-{version}", "python": "3.11", **pins, "baseline": baseline}

    return [
        {"id": "2.15.1", **STOCK},
        {"id": "2.14.0", "python": "3.11", "tensorflow": "2.14"},
        {"id": "2.21.0", "python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0"},
        INTEL | {"baseline": "2.15.1"},
        toy("healthy", baseline="2.15.1"),
        keras("3.7.0", "2.15.1"),
        keras("3.8.0", "keras-3.7.0"),
    ]


def healthy_cells(rows: dict[str, dict[str, Any]]) -> Iterator[Score]:
    """A score for each cell that had a witness."""
    for row in rows.values():
        if not row["cells"]:
            yield healthy(row["id"], row["verdict"], row["reason"] or str(row["findings"]))
        for cell in row["cells"] if row["baseline"] != row["id"] or row["plugin"] else []:
            case = f"{row['id']} against {row['baseline']}, {cell['workload']}"
            yield healthy(case, cell["verdict"], " ".join([cell["summary"], *cell["gaps"]]))


def healthy_comparisons(project: Project) -> Iterator[Score]:
    workloads = [DENSE.with_name(f"{name}.py") for name in WORKLOADS]
    project.matrix(*healthy_pairs(), baseline="2.15.1", workloads=workloads)
    yield from healthy_cells(project.rows("run", "--check=numerics"))


def healthy_backends(project: Project) -> Iterator[Score]:
    """Each back end is a baseline at least once, apart from MLX, which is slow on a CPU."""
    chain = (
        backends.TENSORFLOW | {"baseline": "torch"},
        backends.JAX,
        backends.TORCH | {"baseline": "jax"},
    )
    models = ("attention", "batches", "embedding", "sampling")
    script = {"path": backends.WORKLOADS / "train.py", "whole": True}
    workloads = [script, *(backends.WORKLOADS / f"{name}.py" for name in models)]
    project.matrix(*chain, backends.MLX, workloads=workloads)
    for row in project.rows("run", "--check=numerics", "--check=script").values():
        for name in ("train", *models):
            cells = [cell for cell in row["cells"] if cell["workload"] == f"{name}.py"]
            bad = [cell for cell in cells if cell["verdict"] != "ok"]
            cell = (bad or cells or [{"verdict": row["verdict"], "summary": row["reason"]}])[0]
            case = f"{row['id']} against {row['baseline']}, {name}"
            yield healthy(case, cell["verdict"], cell["summary"])


def _tutorials(project: Project, *pairs: dict[str, Any]) -> dict[str, dict[str, Any]]:
    shutil.copytree(TUTORIALS, project.folder, dirs_exist_ok=True)
    scripts = [{"path": path.name} for path in sorted(TUTORIALS.glob("*.*"))]
    scripts.append({"module": "trainer.task", "args": ["--width", "16"]})
    return project.matrix(*pairs, workloads=scripts).rows("run", "--whole", "--check=script")


def healthy_tutorials(project: Project) -> Iterator[Score]:
    def stock(version: str, baseline: str) -> dict[str, Any]:
        return {"id": version, "python": "3.11", "tensorflow": version, "baseline": baseline}

    pairs = [stock("2.15.1", "2.15.1"), stock("2.14.0", "2.15.1"), stock("2.21.0", "2.15.1")]
    pairs += [stock("2.20.0", "2.21.0"), toy("healthy")]
    yield from healthy_cells(_tutorials(project, *pairs))


def faults_in_tutorials(project: Project) -> Iterator[Score]:
    for name, row in _tutorials(project, toy("wrong-forward"), toy("wrong-gradient")).items():
        for cell in row["cells"]:
            case = f"test plugin, {name}, {cell['workload']}"
            if (name, cell["workload"]) in UNAFFECTED:
                yield healthy(case, cell["verdict"], cell["summary"])
            else:
                outcome = "caught" if cell["verdict"] == "diverges" else "missed"
                yield Score(case, outcome, cell["summary"])


def groups() -> dict[str, Callable[[Project], Iterator[Score]]]:
    cases = {
        folder.name: lambda project, folder=folder: regression(folder, project)
        for folder in sorted(REGRESSIONS.iterdir())
        if folder.is_dir()
    }
    cases |= {name: partial(upgrade, name) for name in UPGRADES}
    cases |= {name: partial(planted, name) for name in PLANTED}
    return cases | {
        "plugin": plugin_faults,
        "healthy": healthy_comparisons,
        "backends": healthy_backends,
        "tutorials": healthy_tutorials,
        "tutorial-faults": faults_in_tutorials,
    }


def main(only: list[str]) -> int:
    counts: Counter[str] = Counter()
    for name, group in groups().items():
        if name in only or not only:
            with tempfile.TemporaryDirectory() as folder:
                for score in group(Project(Path(folder))):
                    counts[score.outcome] += 1
                    print(f"{score.outcome:<12} {score.case:<45} {score.why}", flush=True)
    outcomes = ("caught", "missed", "quiet", "false alarm", "inconclusive")
    print("\n" + ", ".join(f"{outcome}: {counts[outcome]}" for outcome in outcomes))
    return int(set(counts) - {"caught", "quiet"} != set())


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
